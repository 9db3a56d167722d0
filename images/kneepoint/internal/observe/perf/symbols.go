package perf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"debug/gosym"
	"io"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const mostNameBytes = 300

type symbol struct {
	start, end uint64
	name       string
}

// symbols are in order of address. Of those that start at one address, the last is used.
type symbols []symbol

func (s symbols) sorted() symbols {
	slices.SortStableFunc(s, func(a, b symbol) int { return cmp.Compare(a.start, b.start) })
	return s
}

// name is empty between functions, since a stripped program's few symbols would otherwise take its other functions' time.
func (s symbols) name(address uint64) string {
	after, _ := slices.BinarySearchFunc(s, address, func(s symbol, address uint64) int { return cmp.Or(cmp.Compare(s.start, address), -1) })
	if after == 0 || address >= s[after-1].end {
		return ""
	}
	name := demangle.Filter(s[after-1].name, demangle.NoParams, demangle.NoTemplateParams)
	return strings.ToValidUTF8(name[:min(len(name), mostNameBytes)], "?")
}

// elfSymbols gives a program's or a library's functions by their offsets in its file.
func elfSymbols(content io.ReaderAt) (found symbols) {
	// Neither debug/elf nor debug/gosym is hardened against a damaged file.
	defer func() {
		if recover() != nil {
			found = nil
		}
	}()
	file, err := elf.NewFile(content)
	if err != nil {
		return nil
	}
	add := func(address, size uint64, name string) {
		for _, segment := range file.Progs {
			if segment.Type == elf.PT_LOAD && address-segment.Vaddr < segment.Filesz && size > 0 {
				offset := address - segment.Vaddr + segment.Off
				found = append(found, symbol{offset, offset + size, name})
			}
		}
	}
	listed, _ := file.Symbols()
	if len(listed) == 0 {
		listed, _ = file.DynamicSymbols()
		for _, function := range goFunctions(file) {
			add(function.Entry, function.End-function.Entry, function.Name)
		}
	}
	// Of a function's aliases, the shortest is its public name.
	slices.SortStableFunc(listed, func(a, b elf.Symbol) int { return len(b.Name) - len(a.Name) })
	for _, function := range listed {
		if elf.ST_TYPE(function.Info) == elf.STT_FUNC && function.Section != elf.SHN_UNDEF {
			add(function.Value, function.Size, function.Name)
		}
	}
	return found.sorted()
}

// goFunctions reads the table that Go's runtime needs for its tracebacks, which stripping leaves.
func goFunctions(file *elf.File) []gosym.Func {
	section := cmp.Or(file.Section(".gopclntab"), file.Section(".data.rel.ro.gopclntab"))
	module := cmp.Or(file.Section(".go.module"), file.Section(".noptrdata"))
	if section == nil || module == nil || file.Class != elf.ELFCLASS64 {
		return nil
	}
	// The table counts from where Go's code starts, which with cgo is not where .text does. The runtime's moduledata
	// begins with the table's address, and has that start as its word number 22.
	const startAt = 22 * 8
	data, _ := module.Data()
	at := bytes.Index(data, native.AppendUint64(nil, section.Addr))
	if at < 0 {
		return nil
	}
	start, text := native.Uint64(data[at+startAt:]), file.Section(".text")
	table, err := section.Data()
	if err != nil || start-text.Addr >= text.Size {
		return nil
	}
	functions, err := gosym.NewTable(nil, gosym.NewLineTable(table, start))
	if err != nil {
		return nil
	}
	return functions.Funcs
}
