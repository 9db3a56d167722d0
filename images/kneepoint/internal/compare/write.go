package compare

import (
	"errors"
	"os"
	"path/filepath"
)

// Write saves comparison.html, .md, .json and .csv in a folder.
func (c Comparison) Write(folder string) error { return write(c, folder) }

func write(c document, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var problems []error
	for format, extension := range map[Format]string{HTML: ".html", Markdown: ".md", JSON: ".json", CSV: ".csv"} {
		data, err := render(c, format)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, "comparison"+extension), data, 0o644)
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}
