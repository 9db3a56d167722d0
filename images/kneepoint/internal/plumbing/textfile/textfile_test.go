package textfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func zipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	if _, err := writer.Write([]byte(text)); errors.Join(err, writer.Close()) != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestDecodeGivesTheSameTextFromEveryForm(t *testing.T) {
	for name, data := range map[string]string{
		"plain":        "1 µs\n",
		"CRLF":         "1 µs\r\n",
		"CR":           "1 µs\r",
		"doubled CR":   "1 µs\r\r\n",
		"BOM":          "\xef\xbb\xbf1 µs\n",
		"Windows-1252": "1 \xb5s\r\n\x1a",
		"UTF-16 LE":    "\xff\xfe1\x00 \x00\xb5\x00s\x00\r\x00\n\x00",
		"UTF-16 BE":    "\xfe\xff\x001\x00 \x00\xb5\x00s\x00\n",
		"gzip":         zipped(t, "\xef\xbb\xbf1 µs\r\n"),
	} {
		if got, err := Decode([]byte(data)); err != nil || got != "1 µs\n" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

// The offsets put an accent past the first kilobyte, and across the end of the decoder's buffer.
func TestALateAccentIsRead(t *testing.T) {
	const want = "café 5 µs – 3 €, é"
	for _, offset := range []int{1100, 4089, 4090, 4091, 4092, 4093, 4094, 4095, 4096, 1 << 20} {
		start := strings.Repeat("a", offset)
		for name, end := range map[string]string{"UTF-8": want, "Windows-1252": "caf\xe9 5 \xb5s \x96 3 \x80, \xe9"} {
			if got, err := Decode([]byte(start + end)); err != nil || got != start+want {
				t.Errorf("%s after %d bytes: got %q, %v", name, offset, strings.TrimPrefix(got, start), err)
			}
		}
	}
}

func TestAReplacementCharacterIsKept(t *testing.T) {
	if got, err := Decode([]byte("a\ufffdb")); err != nil || got != "a\ufffdb" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDecodeNamesWhatItRefuses(t *testing.T) {
	const limit = 1 << 20
	for _, c := range []struct{ data, want string }{
		{"PK\x03\x04rest", "save the sheet as CSV"},
		{"\x7fELF\x02\x01\x01\x00\x00\x00", "binary"},
		{"1\x00 \x00\xb5\x00s\x00\n\x00", "UTF-16 with no byte-order mark"},
		{"\xff\xfe\x00\x001\x00\x00\x00", "UTF-32"},
		{strings.Repeat("\xb5", limit/2+1), "larger than 1 MiB"},
		{zipped(t, "some text")[:15], "gzip"},
		{zipped(t, strings.Repeat("a", limit+1)), "larger than 1 MiB"},
		{strings.Repeat("a", limit+1), "larger than 1 MiB"},
	} {
		if _, err := DecodeUpTo([]byte(c.data), limit); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestReadTakesAFileOrStandardInput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.txt")
	if _, err := ReadFrom(path, nil); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := os.WriteFile(path, []byte("file\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{path: "file\n", "-": "piped\n"} {
		if got, err := ReadFrom(name, strings.NewReader("piped\r\n")); err != nil || got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "a\r\nb", "\xff\xfea\x00\n", "\xef\xbb\xbf\xff", "\x1f\x8b\x08", "\x00\x00\xfe\xff\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := DecodeUpTo(data, 1<<20); err == nil && (!utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00\ufeff")) {
			t.Errorf("%q gave %q", data, text)
		}
	})
}
