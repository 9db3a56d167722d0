package workflow

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/spec"
)

// hookFile returns the text of the file that the application's hooks ask for, or nothing if its parameter names no file.
func (s Steps) hookFile(ctx context.Context, p spec.Plan) (text string, err error) {
	parameter := p.Deployment.Application().Hooks.File
	source := p.Parameters[parameter]
	var content []byte
	if name, isConfigMap := strings.CutPrefix(source, spec.ConfigMapPrefix); isConfigMap {
		content, err = s.Inputs.File(ctx, name)
	} else if spec.IsURL(source) {
		content, err = download(ctx, source)
	}
	if err == nil {
		text, err = textfile.DecodeUpTo(content, textfile.MaxEdgeListBytes)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", parameter, err)
	}
	return text, nil
}

func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	// A closed network should show in seconds, while a large file may take minutes.
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		ResponseHeaderTimeout: 15 * time.Second,
	}
	response, err := (&http.Client{Transport: transport, Timeout: 5 * time.Minute}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; on a closed network, give the file as %sNAME", err, spec.ConfigMapPrefix)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", address, response.Status)
	}
	// One byte over the limit makes DecodeUpTo refuse the file, where a cut one would pass for whole.
	return io.ReadAll(io.LimitReader(response.Body, textfile.MaxEdgeListBytes+1))
}
