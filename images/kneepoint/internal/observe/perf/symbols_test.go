package perf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAJITsMapIsReadInItsContainerUnderItsOwnID(t *testing.T) {
	proc := t.TempDir()
	if err := os.MkdirAll(filepath.Join(proc, "900/root/tmp"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"900/status":              "NSpid:\t900\t7\n",
		"900/root/tmp/perf-7.map": "0x1000 0x10 replaced\n2000 10 _ZN4shop4Cart5totalEi\n1000 20 JS:*list /app/shop.js:3\n",
	} {
		if err := os.WriteFile(filepath.Join(proc, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	found := machine{proc: proc}.jitSymbols(900)
	for address, want := range map[uint64]string{0xfff: "", 0x1000: "JS:*list /app/shop.js:3", 0x1020: "", 0x200f: "shop::Cart::total"} {
		if got := found.name(address); got != want {
			t.Errorf("%#x: got %q, want %q", address, got, want)
		}
	}
}

func TestADamagedProgramHasNoSymbols(t *testing.T) {
	if found := elfSymbols(strings.NewReader("\x7fELF\x02\x01\x01" + strings.Repeat("\xff", 100))); found != nil {
		t.Errorf("got %v", found)
	}
}
