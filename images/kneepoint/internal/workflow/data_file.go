package workflow

import (
	"context"
	"fmt"
	"io"
	"strings"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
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
	body, err := endpoint.Fetch(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("%w (the file may also be given as %sNAME)", err, spec.ConfigMapPrefix)
	}
	defer func() { _ = body.Close() }()
	// One byte over the limit makes Decode refuse the file, where a cut one would pass for whole.
	return io.ReadAll(io.LimitReader(body, textfile.MaxEdgeListBytes+1))
}
