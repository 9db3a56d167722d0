package params_test

import (
	"fmt"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/spec/params"
)

func TestVariantsAreReadAsTheyWereTyped(t *testing.T) {
	const want = `[{x86 [{price-per-hour 0.640} {replicas a=1,b=2}]} {Arm 2 [{seed 010} {rates ["1k","2000"]}]} {no []}]`
	for _, text := range []string{
		"\n  x86: {price-per-hour: 0.640, replicas: 'a=1,b=2'}\n  Arm 2: {seed: 010, rates: [1k, 2000]}\n  no:",
		"\ufeffx86:\r\n  price-per-hour: 0.640 # a comment\r\n  replicas: a=1,b=2\r\nArm 2:\r\n  seed: 010\r\n  rates:\r\n  - 1k\r\n  - 2000\r\nno: {}\r\n",
		`{"x86":{"price-per-hour":0.640,"replicas":"a=1,b=2"},"Arm 2":{"seed":"010","rates":["1k",2000]},"no":null}`,
	} {
		if variants, err := params.ParseVariants(text); err != nil || fmt.Sprint(variants) != want {
			t.Errorf("%q gives %v: %v", text, variants, err)
		}
	}
}

func TestBadVariantsAreRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		" ":     "give two or more",
		"a: {}": "from 2 to 8",
		"a,b":   "from 2 to 8",
		"{a: , b: , c: , d: , e: , f: , g: , h: , i: }": "from 2 to 8",
		"a: {}\n  b: {}":                   "equally indented",
		"  a: {}\nb: {}":                   "equally indented",
		"a: {}\nb: {}\n---\nc: {}":         "one YAML document",
		"a: {}\nA: {}":                     "A: an earlier variant's run would end in -a too",
		"a: {}\n'!': {}":                   "a letter from a to z",
		"a: {}\nb: sla=1s":                 "b: its parameters are a map",
		"a: {}\nb: {price-per-hour: 0,32}": "quotes around a value that has a comma",
		"a: {}\nb: {sla:1s}":               "a space after each colon",
		"a: {}\nb: {node: 2}":              "did you mean nodes",
		"a: {}\nb: {sla: 1s, sla: 2s}":     "b: sla: is given twice",
		"a: {}\nb: {precision: 5%}":        "is the whole study's",
		"a: {}\nb: {replicas: {a: 2}}":     "takes one value or a plain list",
		"a: &a {rates: *a}\nb: {}":         "aliases expanded",
	} {
		if _, err := params.ParseVariants(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
