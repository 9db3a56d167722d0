package image

import (
	"encoding/pem"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	passwd = `root:x:0:0:root:/:/sbin/nologin
nonroot:x:65532:65532:nonroot:/tmp:/sbin/nologin
nobody:x:65534:65534:nobody:/:/sbin/nologin
`
	group = "root:x:0:\nnonroot:x:65532:\nnogroup:x:65534:\n"
	// wrk looks up a URL's scheme here when the URL has no port.
	services = "http 80/tcp\nhttps 443/tcp\n"
	nsswitch = "passwd: files\ngroup: files\nservices: files\nhosts: files dns\n"
)

// systemFiles returns what programs expect of a base image.
func systemFiles(account string) (tree, error) {
	users, groups := passwd, group
	if account != "" {
		name, id, _ := strings.Cut(account, ":")
		if _, err := strconv.ParseUint(id, 10, 31); err != nil || name == "" {
			return nil, fmt.Errorf("the account %q is not NAME:ID, such as redis:999", account)
		}
		users += fmt.Sprintf("%s:x:%s:%s::/:/sbin/nologin\n", name, id, id)
		groups += fmt.Sprintf("%s:x:%s:\n", name, id)
	}
	files := tree{}
	files.add("/tmp", fs.ModeDir|fs.ModeSticky|0o777, nil)
	for target, data := range map[string][]byte{
		"/etc/passwd":                        []byte(users),
		"/etc/group":                         []byte(groups),
		"/etc/services":                      []byte(services),
		"/etc/nsswitch.conf":                 []byte(nsswitch),
		"/etc/ssl/certs/ca-certificates.crt": certificates(),
	} {
		files.add(target, 0o644, data)
	}
	return files, nil
}

// certificates returns Mozilla's roots as go.mod pins them. The host's would vary, and may include private ones.
func certificates() []byte {
	var all []byte
	for root := range bundle.Roots() {
		// PEM cannot express a constraint, so such a root would be trusted too widely.
		if root.Constraint == nil {
			all = append(all, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return all
}
