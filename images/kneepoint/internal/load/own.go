package load

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
)

var secretPrefix = strings.TrimSuffix(folder.SecretVariable(0), "0")

// ownLoad is a user's requests or script, made ready for the generator.
type ownLoad struct {
	// script is the path of a k6 or Lua script. list is empty if there is one.
	script string
	list   folder.List
	// settings are the variables that lead the generator's scripts to either.
	settings map[string]any
}

// openOwn copies the application's files among the scripts, as a mounted ConfigMap can't be written to.
func (j *job) openOwn() error {
	packed, err := os.ReadFile(filepath.Join(j.request.App, folder.PackedKey))
	var app *folder.Folder
	if err != nil {
		if app, err = folder.Open("/", j.request.App); err == nil {
			packed, err = app.Pack()
		}
	}
	root := filepath.Join(j.scripts, "app")
	if err == nil {
		err = os.Mkdir(root, 0o755)
	}
	if err == nil {
		app, err = folder.Unpack(map[string][]byte{folder.PackedKey: packed}, root)
	}
	if err != nil {
		return err
	}
	own := app.Own()
	if j.Requests = lo.CoalesceSliceOrEmpty(j.Requests, own.Requests); own.Workload != j.Workload || (own.Requests != nil && len(own.Requests) != len(j.Requests)) {
		return fmt.Errorf("the folder has a %s of %d request types, which is not what the settings describe", own.Workload, len(own.Requests))
	}
	j.own = &ownLoad{settings: map[string]any{}}
	if j.Workload == spec.RequestList {
		return j.writeList(app)
	}
	j.own.script = app.Path(app.Script())
	for name, value := range app.Document.Constants(os.Getenv) {
		j.own.settings[name] = value
	}
	j.own.settings["KNEEPOINT_SCRIPT"], j.own.settings["BASE_URL"] = j.own.script, j.target()
	return nil
}

func (j *job) writeList(app *folder.Folder) (err error) {
	if j.own.list, err = app.Compile(os.Getenv); err != nil {
		return err
	}
	content, err := json.Marshal(j.own.list)
	if err == nil && j.Generator == spec.WRK2 {
		var tree any
		decoder := json.NewDecoder(strings.NewReader(string(content)))
		decoder.UseNumber()
		err = decoder.Decode(&tree)
		content = appendLua([]byte("return "), tree)
	}
	if err != nil {
		return err
	}
	file := filepath.Join(j.scripts, "list")
	j.own.settings["KNEEPOINT_LIST"] = file
	return os.WriteFile(file, content, 0o600)
}

// appendLua writes decoded JSON as a Lua expression, since LuaJIT reads no JSON.
func appendLua(code []byte, value any) []byte {
	switch value := value.(type) {
	case map[string]any:
		code = append(code, '{')
		for key, item := range value {
			code = append(appendLua(append(appendLua(append(code, '['), key), "]="...), item), ',')
		}
		return append(code, '}')
	case []any:
		code = append(code, '{')
		for _, item := range value {
			code = append(appendLua(code, item), ',')
		}
		return append(code, '}')
	case string:
		code = append(code, '"')
		for _, b := range []byte(value) {
			if b < ' ' || b == '"' || b == '\\' {
				code = fmt.Appendf(code, `\%03d`, b)
			} else {
				code = append(code, b)
			}
		}
		return append(code, '"')
	case nil:
		return append(code, "nil"...)
	}
	return fmt.Append(code, value)
}

// hideSecrets takes the Secrets' values out of all the text that is saved or printed, such as an error that quotes a URL.
func hideSecrets(part *record.Part) {
	hider := secretHider()
	part.Log = hider.Replace(part.Log)
	for _, texts := range [][]string{part.Problems, part.Warnings} {
		for i, text := range texts {
			texts[i] = hider.Replace(text)
		}
	}
	for i, request := range part.Requests {
		part.Requests[i].Name = hider.Replace(request.Name)
	}
	if part.Errors != nil {
		part.Errors = lo.MapKeys(part.Errors, func(_ int64, kind string) string { return hider.Replace(kind) })
	}
}

var secretHider = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if value = strings.TrimSpace(value); strings.HasPrefix(name, secretPrefix) && value != "" {
			pairs = append(pairs, value, "REDACTED", url.QueryEscape(value), "REDACTED", url.PathEscape(value), "REDACTED")
		}
	}
	return strings.NewReplacer(pairs...)
})
