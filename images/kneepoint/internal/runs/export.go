package runs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/kube"
	"kneepoint/images/kneepoint/internal/report"
	"kneepoint/images/kneepoint/internal/result"
	"kneepoint/images/kneepoint/internal/trial"
)

// A trial's attachments have ConfigMaps of their own, as only an export reads them. Each kind is exported to a folder of its name.
const (
	tracesKind    = "traces"
	generatorKind = "generator"
)

// SaveTraces saves a trial's sample of traces, a JSON file.
func (s Store) SaveTraces(ctx context.Context, run string, trialNumber int, file []byte) error {
	return s.attach(ctx, tracesKind, run, trialNumber, file)
}

// SaveGeneratorOutput saves what the generator printed in each load pod of a trial.
func (s Store) SaveGeneratorOutput(ctx context.Context, run string, trialNumber int, parts []trial.Part) error {
	byPod := map[int]string{}
	for _, part := range parts {
		if part.Log != "" {
			byPod[part.Index] = part.Log
		}
	}
	content, err := json.Marshal(byPod)
	if err != nil || len(byPod) == 0 {
		return err
	}
	return s.attach(ctx, generatorKind, run, trialNumber, content)
}

func (s Store) attach(ctx context.Context, kind, run string, trialNumber int, content []byte) error {
	return s.save(ctx, fmt.Sprintf("%s.%s-%d", RecordName(run), kind, trialNumber), attachmentLabels(kind, run, trialNumber), content)
}

// Export writes a run's result and report into a folder, with its trials' attachments.
func (s Store) Export(ctx context.Context, run result.Result, folder string) error {
	if err := report.Write(folder, run); err != nil {
		return err
	}
	var failure error
	write := func(kind, name string, content []byte) {
		failure = errors.Join(failure, os.MkdirAll(filepath.Join(folder, kind), 0o755), os.WriteFile(filepath.Join(folder, kind, name), content, 0o644))
	}
	for _, t := range run.Trials {
		samples, tracesErr := load[json.RawMessage](ctx, s, attachmentLabels(tracesKind, run.Run, t.Number))
		for _, sample := range samples {
			write(tracesKind, fmt.Sprintf("trial-%d.json", t.Number), sample)
		}
		outputs, outputErr := load[map[int]string](ctx, s, attachmentLabels(generatorKind, run.Run, t.Number))
		for _, byPod := range outputs {
			for pod, text := range byPod {
				write(generatorKind, fmt.Sprintf("trial-%d-pod-%d.txt", t.Number, pod), []byte(text))
			}
		}
		if err := errors.Join(failure, tracesErr, outputErr); err != nil {
			return err
		}
	}
	return nil
}

func attachmentLabels(kind, run string, trialNumber int) labels.Set {
	return labels.Set{kube.RecordLabel: kind, kube.RunLabel: run, kube.TrialLabel: strconv.Itoa(trialNumber)}
}
