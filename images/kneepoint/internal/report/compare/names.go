package compare

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/intake/systemsheet"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
)

// Overrides replace what the files say. Each is SYSTEM=VALUE, or a bare value for every system.
// As in the workflow's parameters, a price is one node's.
type Overrides struct{ Names, Prices, Units []string }

func (o Overrides) apply(systems []System) error {
	var problems []error
	// Names go first, so that the other overrides can use the new ones.
	for _, override := range []struct {
		flag   string
		values []string
		set    func(*System, string) error
	}{
		{"system-name", o.Names, (*System).rename},
		{"price-per-hour", o.Prices, (*System).setPrice},
		{"units-per-server", o.Units, (*System).setUnits},
	} {
		for _, text := range override.values {
			chosen, value, err := choose(systems, text)
			for _, s := range chosen {
				err = override.set(s, strings.TrimSpace(value))
			}
			if err != nil {
				problems = append(problems, fmt.Errorf("--%s: %w", override.flag, err))
			}
		}
	}
	return errors.Join(problems...)
}

func (s *System) rename(name string) error {
	if name = escape.Line(name); name == "" {
		return errors.New("the name is empty")
	}
	s.Name, s.givenName = name, name
	return nil
}

func (s *System) setPrice(text string) error {
	price, currency, err := systemsheet.ParsePrice(text)
	s.PricePerHour, s.currency = new(price*float64(s.Servers)), currency
	return err
}

func (s *System) setUnits(text string) error {
	height, err := systemsheet.ParseServerUnits(text)
	s.UnitsPerServer = &height
	return err
}

// choose splits an override at the first equals sign that follows a system's name, as names may hold one too.
func choose(systems []System, text string) (chosen []*System, value string, err error) {
	for i, r := range text {
		if r != '=' {
			continue
		}
		if chosen = matching(systems, text[:i]); len(chosen) > 0 {
			return chosen, text[i+1:], nil
		}
	}
	if name, _, found := strings.Cut(text, "="); found {
		return nil, "", noSuchSystem(systems, name)
	}
	return lo.ToSlicePtr(systems), text, nil
}

// matching returns the systems that text stands for, by the closest kind of match that finds any.
func matching(systems []System, text string) (found []*System) {
	name := escape.Line(text)
	if name == "" {
		return nil
	}
	path := filepath.Clean(text)
	for _, matches := range []func(System) bool{
		func(s System) bool { return s.Name == name },
		func(s System) bool { return s.givenName == name || s.Run == name },
		func(s System) bool {
			return slices.Contains([]string{path, filepath.Join(path, "result.json")}, filepath.Clean(s.File))
		},
		func(s System) bool { return strings.EqualFold(s.Name, name) },
	} {
		if found = where(systems, matches); len(found) > 0 {
			break
		}
	}
	return found
}

func findBaseline(systems []System, name string) (*System, error) {
	if name == "" {
		return &systems[0], nil
	}
	switch found := matching(systems, name); len(found) {
	case 0:
		return nil, fmt.Errorf("--baseline: %w", noSuchSystem(systems, name))
	case 1:
		return found[0], nil
	default:
		return nil, fmt.Errorf("--baseline: %q fits %d systems: choose one of %q", name, len(found), namesOf(systems))
	}
}

func noSuchSystem(systems []System, name string) error {
	return fmt.Errorf("no system, run or file is called %q: there are %q", name, namesOf(systems))
}

// makeNamesUnique adds to a shared name the first thing that tells its systems apart.
func makeNamesUnique(systems []System) {
	for i := range systems {
		twins := where(systems, func(s System) bool { return s.Name == systems[i].Name })
		if len(twins) == 1 {
			continue
		}
		for n, suffix := range distinguish(twins) {
			twins[n].Name += " (" + suffix + ")"
		}
	}
}

func distinguish(twins []*System) (suffixes []string) {
	for _, describe := range []func(*System, int) string{
		func(s *System, _ int) string { return strconv.Itoa(s.Servers) + "-node" },
		func(s *System, _ int) string { return s.Run },
		func(s *System, _ int) string { return s.File },
		func(s *System, _ int) string { return fmt.Sprintf("%s, %d-node", s.File, s.Servers) },
		func(_ *System, n int) string { return strconv.Itoa(n + 1) },
	} {
		suffixes = lo.Map(twins, describe)
		if len(distinct(suffixes)) == len(twins) {
			break
		}
	}
	return suffixes
}

func namesOf(systems []System) []string {
	return lo.Map(systems, func(s System, _ int) string { return s.Name })
}

// distinct drops repeats and empty values, and keeps the order.
func distinct(values []string) []string { return lo.Uniq(lo.Compact(values)) }

// sharedCurrency returns the currency of all the prices. Bare numbers are in that of the others, or in dollars.
func sharedCurrency(systems []System) (string, error) {
	var first System
	for _, s := range systems {
		switch {
		case s.PricePerHour == nil || s.currency == "":
		case first.currency == "":
			first = s
		case s.currency != first.currency:
			return "", fmt.Errorf("%s is priced in %s and %s in %s: give all prices in one currency", first.Name, first.currency, s.Name, s.currency)
		}
	}
	return cmp.Or(first.currency, systemsheet.Dollar), nil
}
