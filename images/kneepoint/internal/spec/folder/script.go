package folder

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
)

// readLoad checks the document's load, and reads the files that it needs.
func (f *Folder) readLoad() error {
	d := f.Document
	var p spec.Checks
	for _, name := range slices.Sorted(maps.Keys(d.Values)) {
		p.Blame("values."+name, f.checkValue(name, d.Values[name]))
	}
	for _, name := range d.Files {
		p.Blame("files", f.ReadAll(name))
	}
	switch {
	case len(p) > 0:
	case d.WRK2 != "":
		p.Blame("wrk2", f.readScript(d.WRK2))
	case d.K6 != "":
		p.Blame("k6", cmp.Or(f.readScript(d.K6), f.requireBaseURL()))
	default:
		_, err := f.Compile(func(string) string { return "secret" })
		return err
	}
	return errors.Join(p...)
}

var (
	quotedName   = regexp.MustCompile("[\"'`]([^\"'`\\n]{1,200})[\"'`]")
	remoteImport = regexp.MustCompile(`(?m)^[^/\n]*\b(?:from|import|require\()\s*["'](https://[^"'?@]+)`)
	codeSuffixes = []string{".js", ".mjs", ".cjs", ".ts", ".lua"}
)

// readScript reads a script, and each file that a string in it names: its modules and its data.
func (f *Folder) readScript(name string) error {
	code, err := f.Read(name)
	if err != nil {
		return err
	}
	for _, match := range remoteImport.FindAllStringSubmatch(string(code), -1) {
		f.Notes = append(f.Notes, fmt.Sprintf("%s imports %s, which every load pod must download, and which the digest doesn't cover.", name, match[1]))
	}
	for _, match := range quotedName.FindAllStringSubmatch(string(code), -1) {
		for _, named := range f.filesNamed(name, match[1]) {
			if _, known := f.files[f.Path(named)]; known {
				continue
			}
			if slices.Contains(codeSuffixes, path.Ext(named)) {
				err = f.readScript(named)
			} else {
				_, err = f.Read(named)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// filesNamed returns the files that a string in a module can mean. Paths start at the module, or at the main script.
func (f *Folder) filesNamed(module, text string) (names []string) {
	// A hidden file such as .env may only be mentioned, so the document must list it.
	if strings.HasPrefix(text, "/") || strings.HasPrefix(path.Base(text), ".") {
		return nil
	}
	asLuaModule := strings.ReplaceAll(text, ".", "/") + ".lua"
	for _, from := range []string{module, f.Script()} {
		for _, spelling := range []string{text, asLuaModule} {
			name := path.Join(path.Dir(from), spelling)
			if info, err := os.Stat(f.Path(name)); err == nil && info.Mode().IsRegular() && within(f.root, f.Path(name)) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Script is the path of the k6 or Lua script, from the document.
func (f *Folder) Script() string { return cmp.Or(f.Document.K6, f.Document.WRK2) }

// requireBaseURL refuses a script that would send its load to an address of its own.
func (f *Folder) requireBaseURL() error {
	for _, name := range f.Names() {
		if name != DocumentName && strings.Contains(string(f.files[f.Path(name)]), "BASE_URL") {
			return nil
		}
	}
	return fmt.Errorf("%s never reads __ENV.BASE_URL, so its load would not go to the target", f.Document.K6)
}
