package folder

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/validation"

	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// maxRange is within what the scripts' random numbers cover, and maxNumber within what their floats hold exactly.
	maxRange, maxNumber = 2_000_000_000, 1 << 52
	// maxRows keeps a copy of every list affordable for each of wrk2's threads.
	maxRows = 100_000
)

// Value is what $(NAME) stands for in a request, or what a script finds in the environment variable NAME.
type Value struct {
	From, To     *int64
	File, Column string
	Secret, Key  string
	Text         string
}

// SecretVariable names the variable in which a load pod gets the nth of spec.Own.Secrets.
func SecretVariable(n int) string { return fmt.Sprintf("KNEEPOINT_SECRET_%d", n) }

func (d Document) secretNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.Values)), func(name string) bool { return d.Values[name].Secret == "" })
}

// Constants returns the values that are the same for every request. getenv reads the Secrets' variables.
func (d Document) Constants(getenv func(string) string) map[string]string {
	constants := map[string]string{}
	for name, value := range d.Values {
		if value.Text != "" {
			constants[name] = value.Text
		}
	}
	for n, name := range d.secretNames() {
		// A Secret that was made from a file ends in a line break.
		constants[name] = strings.TrimSpace(getenv(SecretVariable(n)))
	}
	return constants
}

var (
	valueName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	// reservedName matches the variables that steer the generators.
	reservedName = regexp.MustCompile(`(?i)^(BASE_URL|PATH|HOME|GOGC|LUA_.*|LD_.*|K6_.*|KNEEPOINT_.*|.*_PROXY)$`)
)

func (f *Folder) checkValue(name string, v Value) error {
	isRange, forScript := v.From != nil || v.To != nil, f.Document.Workload() != spec.RequestList
	switch {
	case !valueName.MatchString(name):
		return errors.New("a name has only letters, digits, - and _")
	case lo.Count([]bool{isRange, v.File+v.Column != "", v.Secret+v.Key != "", v.Text != ""}, true) != 1:
		return errors.New("give one of: from and to; file; secret and key; text")
	case forScript && reservedName.MatchString(name):
		return errors.New("Kneepoint sets this variable itself") //nolint:staticcheck // It starts with a name.
	case forScript && (isRange || v.File != ""):
		return errors.New("a script draws its own values, and can be given only a secret or a text")
	case isRange && (v.From == nil || v.To == nil || *v.From > *v.To):
		return errors.New("give both from and to, the lower first")
	case isRange && (*v.From < -maxNumber || *v.To > maxNumber || *v.To-*v.From >= maxRange):
		return fmt.Errorf("a range holds at most %d numbers, of up to 15 digits", maxRange)
	case v.Secret+v.Key != "" && len(validation.IsDNS1123Subdomain(v.Secret))+len(validation.IsConfigMapKey(v.Key)) > 0:
		return errors.New("give the name of a Secret as secret, and one of its keys as key")
	case v.File+v.Column != "":
		_, err := f.rows(v)
		return err
	}
	return nil
}

// rows returns a file's lines, or one column of a table with a heading.
func (f *Folder) rows(v Value) (rows []string, err error) {
	content, err := f.Read(v.File)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(content)
	switch isTable := slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(path.Ext(v.File))); {
	case err != nil:
	case isTable || v.Column != "":
		rows, err = column(text, v.Column)
	default:
		rows = lo.Compact(lo.Map(strings.Split(text, "\n"), func(line string, _ int) string { return strings.TrimSpace(line) }))
	}
	if err == nil && (len(rows) == 0 || len(rows) > maxRows) {
		err = fmt.Errorf("it has %d values, and must have from 1 to %d", len(rows), maxRows)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", v.File, err)
	}
	return rows, nil
}

func column(text, heading string) (cells []string, err error) {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	reader := csv.NewReader(strings.NewReader(text))
	// A spreadsheet separates cells as its language does.
	reader.Comma = slices.MaxFunc([]rune(",;\t"), func(a, b rune) int {
		return cmp.Compare(strings.Count(firstLine, string(a)), strings.Count(firstLine, string(b)))
	})
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, reader.Comma != '\t'
	table, err := reader.ReadAll()
	table = slices.DeleteFunc(table, func(row []string) bool { return strings.TrimSpace(strings.Join(row, "")) == "" })
	if err != nil || len(table) == 0 {
		return nil, err
	}
	at := slices.IndexFunc(table[0], func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), heading) })
	if at < 0 || heading == "" {
		return nil, fmt.Errorf("give one of its headings, %.200q, as column; a file with no heading must end in .txt", table[0])
	}
	for i, row := range table[1:] {
		if at >= len(row) || strings.TrimSpace(row[at]) == "" || strings.Join(row[min(len(row), len(table[0])):], "") != "" {
			return nil, fmt.Errorf("row %d has no %s, or more cells than there are headings", i+2, heading)
		}
		cells = append(cells, strings.TrimSpace(row[at]))
	}
	return cells, nil
}
