package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/plumbing/outfile"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
)

// A trial's attachments have ConfigMaps of their own, as only an export reads them. Each kind is exported to a folder of its name.
const (
	tracesKind    = "traces"
	generatorKind = "generator"
)

// SaveTraces saves a trial's sample of traces, a JSON file.
func (s Runs) SaveTraces(ctx context.Context, run string, trialNumber int, file []byte) error {
	return s.attach(ctx, tracesKind, run, trialNumber, json.RawMessage(file))
}

// SaveGeneratorOutput saves what the generator printed in each load pod of a trial.
func (s Runs) SaveGeneratorOutput(ctx context.Context, run string, trialNumber int, parts []record.Part) error {
	byPod := map[int]string{}
	for _, part := range parts {
		if part.Log != "" {
			byPod[part.Index] = part.Log
		}
	}
	if len(byPod) == 0 {
		return nil
	}
	return s.attach(ctx, generatorKind, run, trialNumber, byPod)
}

func (s Runs) attach(ctx context.Context, kind, run string, trialNumber int, content any) error {
	return s.save(ctx, fmt.Sprintf("%s.%s-%d", RecordName(run), kind, trialNumber), attachmentLabels(kind, run, trialNumber), content)
}

// Export writes a run's result and report into a folder, with its trials' attachments.
func (s Runs) Export(ctx context.Context, saved record.Saved, folder string) error {
	run := saved.Common()
	files, err := report.Files(folder, saved)
	if err != nil {
		return err
	}
	// An attachment never changes once it is saved, so it replaces only itself.
	add := func(kind, name string, content []byte) {
		files = append(files, outfile.File{Path: filepath.Join(folder, kind, name), Content: content})
	}
	var unread error
	for i := 0; i < len(run.Trials) && unread == nil; i++ {
		number := run.Trials[i].Number
		samples, tracesErr := load[json.RawMessage](ctx, s, attachmentLabels(tracesKind, run.Run, number))
		for _, sample := range samples {
			add(tracesKind, fmt.Sprintf("trial-%d.json", number), sample)
		}
		outputs, outputErr := load[map[int]string](ctx, s, attachmentLabels(generatorKind, run.Run, number))
		for _, byPod := range outputs {
			for pod, text := range byPod {
				add(generatorKind, fmt.Sprintf("trial-%d-pod-%d.txt", number, pod), []byte(text))
			}
		}
		unread = errors.Join(tracesErr, outputErr)
	}
	// The result is worth having even if an attachment can't be read.
	return errors.Join(unread, outfile.Write(files...))
}

func attachmentLabels(kind, run string, trialNumber int) labels.Set {
	return labels.Set{RecordLabel: kind, RunLabel: run, TrialLabel: strconv.Itoa(trialNumber)}
}
