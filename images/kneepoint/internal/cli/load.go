package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/load"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// loadVariable names the environment variable that holds a spec.Load as JSON.
const loadVariable = "KNEEPOINT_LOAD"

type loadFlags struct {
	trial, stream, part          int
	rate, duration, warmup       string
	namespace, out, workDir, app string
}

// loadCommand returns `kneepoint load`. save stores a pod's record.Part, as JSON, in the cluster.
func loadCommand(save func(ctx context.Context, namespace string, trialNumber, part int, data []byte) error) *cobra.Command {
	var f loadFlags
	cmd := &cobra.Command{
		Use:   "load --rate R --duration D (--namespace NS | --out FILE)",
		Short: "Run wrk2 or k6 for one load pod's part of a trial",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.out == "" && f.namespace == "" {
				return errors.New("say where to save the result, with --namespace or --out")
			}
			if err := f.checkOut(); err != nil {
				return err
			}
			ctx := cmd.Context()
			part := f.measure(ctx, cmd.OutOrStdout())
			data, err := json.Marshal(part)
			if err != nil {
				return fmt.Errorf("encoding the result: %w", err)
			}
			if f.out != "" {
				return f.writeOut(part, append(data, '\n'))
			}
			saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), cluster.SaveLimit)
			defer cancel()
			if err := save(saving, f.namespace, f.trial, f.part, data); err != nil {
				return fmt.Errorf("saving the result: %w", err)
			}
			return nil
		},
	}
	cmd.Flags().IntVar(&f.trial, "trial", 1, "the trial's number; 0 only tries your own requests or script")
	cmd.Flags().IntVar(&f.stream, "stream", 0, "which of the seeded streams of requests to send (default: the trial's number)")
	cmd.Flags().IntVar(&f.part, "part", 0, "this pod's index, from 0")
	cmd.Flags().StringVar(&f.rate, "rate", "", "requests a second, over all pods")
	cmd.Flags().StringVar(&f.duration, "duration", "", "length of the measured window, such as 30s")
	cmd.Flags().StringVar(&f.warmup, "warmup", "0s", "load to offer first, unmeasured")
	cmd.Flags().StringVar(&f.namespace, "namespace", "", "the namespace to save the result in")
	cmd.Flags().StringVar(&f.out, "out", "", "save the result to this file instead")
	cmd.Flags().StringVar(&f.workDir, "work-dir", os.TempDir(), "a writable folder for the scripts")
	cmd.Flags().StringVar(&f.app, "app", ".", "the folder of your own application")
	cmd.AddCommand(loadInstallCommand())
	return cmd
}

func (f loadFlags) measure(ctx context.Context, log io.Writer) record.Part {
	config, request, err := f.parse()
	part := record.Part{Index: f.part}
	if err != nil {
		part.Problems = []string{err.Error()}
	} else {
		request.Progress = log
		part = load.Run(ctx, config, request)
	}
	_, _ = fmt.Fprintln(log, load.Describe(config, request, part))
	return part
}

func (f loadFlags) parse() (spec.Load, load.Request, error) {
	var config spec.Load
	request := load.Request{Trial: f.trial, Stream: f.stream, Part: f.part, WorkDir: f.workDir, App: f.app}
	var problems spec.Checks
	decoder := json.NewDecoder(strings.NewReader(os.Getenv(loadVariable)))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&config)
	if errors.Is(err, io.EOF) {
		err = errors.New("is not set; see kneepoint load --help")
	}
	problems.Blame(loadVariable, err)
	request.Rate, err = units.ParseRate(f.rate)
	problems.Blame("--rate", err)
	request.Duration, err = units.ParseDuration(f.duration)
	problems.Blame("--duration", err)
	request.Warmup, err = units.ParseDuration(f.warmup)
	problems.Blame("--warmup", err)
	return config, request, errors.Join(problems...)
}
