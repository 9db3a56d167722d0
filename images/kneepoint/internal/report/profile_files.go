package report

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/plumbing/outfile"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/cpuprofile"
)

// profileFiles returns a pprof file for each node whose stacks can be read. They take the place of the earlier profile's,
// which is that of the result.json in the folder. None of those is left behind, as pprof would merge it with the new ones.
func profileFiles(folder string, run record.Result, earlier *record.Profile) (files []outfile.File) {
	readable, _ := cpuprofile.Readable(run.Profile)
	current, before := byFileName(readable), byFileName(lo.FromPtr(earlier).Nodes)
	saved := byFileName(lo.FromPtr(run.Profile).Nodes)
	for _, name := range slices.Sorted(maps.Keys(lo.Assign(before, current))) {
		content, kept := current[name]
		if !kept && bytes.Equal(before[name], saved[name]) {
			// The result was damaged in place, so the file may be the only good copy.
			continue
		}
		files = append(files, outfile.File{
			Path: filepath.Join(folder, "profiles", name), Content: content, Binary: true, Obsolete: !kept,
			MayReplace: func(held string) error {
				return lo.Ternary(held == string(before[name]), nil, errors.New("it is not the profile that the result.json beside it holds"))
			},
		})
	}
	return files
}

var unsafeInFileName = regexp.MustCompile(`^[.-]|[^a-z0-9.-]`)

// byFileName keeps a node's name if Kubernetes would allow it and it is short. Any other gets a checksum, to keep it apart.
func byFileName(nodes []record.NodeProfile) map[string][]byte {
	const longest = 200
	return lo.SliceToMap(nodes, func(node record.NodeProfile) (string, []byte) {
		name := unsafeInFileName.ReplaceAllString(node.Name[:min(len(node.Name), longest)], "_")
		if name != node.Name || name == "" {
			name += fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(node.Name)))
		}
		return name + ".pb.gz", node.Pprof
	})
}
