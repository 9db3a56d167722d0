package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"

	"go.yaml.in/yaml/v3"
)

// board is a dashboard's file.
type board struct {
	UID, Title, Description string
	// Extends names a file that gives the keys which this one lacks, and whose variables come first.
	Extends string
	// Workflow is the WorkflowTemplate whose runs the dashboard shows. From starts the default time range.
	Workflow, From string
	// Pushed is the PromQL for pushed:NAME. SERIES stands for the series, and further matchers join those in the braces.
	Pushed    string
	Styles    []string
	Variables []variable
	Links     []struct {
		Title, URL, Tooltip string
		Styles              []string
	}
	Rows []struct {
		Title  string
		Panels []panel
	}
}

// variable has the values of Label in Expr's result, by name, or what Regex finds there, in the result's order.
type variable struct {
	Name, Title, Description string
	Expr, Label, Regex       string
	// Pushed replaces the dashboard's.
	Pushed string
	Styles []string
}

type panel struct {
	Kind, Title, Description, Unit string
	Width, Height                  int
	// Empty is shown when there is no data.
	Empty   string
	Styles  []string
	Queries []query
	Columns []struct{ Title, Label, Expr, Unit string }
	// Ascending or Descending is the title of the column by which a table is sorted.
	Ascending, Descending string
}

type query struct{ Expr, Legend string }

// object is a part of Grafana's JSON.
type object = map[string]any

// fixedJSON is shared/grafana.yaml.
type fixedJSON struct {
	Dashboard, Variable, Link, Row, Panel object

	Kinds map[string]struct {
		Height       int
		Panel, Query object
	}
	Styles map[string]object
}

func readBoard(source fs.FS, name string) (board, error) {
	var own, whole board
	if err := read(source, name, &own); err != nil || own.Extends == "" {
		return own, err
	}
	if err := read(source, own.Extends, &whole); err != nil {
		return whole, err
	}
	inherited := whole.Variables
	err := read(source, name, &whole)
	whole.Variables = slices.Concat(inherited, own.Variables)
	return whole, err
}

// read refuses a key that into doesn't have.
func read(source fs.FS, name string, into any) error {
	text, err := fs.ReadFile(source, name)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
