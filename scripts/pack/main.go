// Command pack makes a container image of programs, and prints its digest.
//
//	pack -name REGISTRY/NAME:TAG -out DIR [-push] SOURCE:/TARGET...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"kneepoint/scripts/internal/image"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	var spec image.Spec
	flags := flag.NewFlagSet("pack", flag.ContinueOnError)
	reference := flags.String("name", "", "the image's name, with its registry and tag")
	dir := flags.String("out", "", "the `folder` for its OCI layout")
	arches := flags.String("arches", runtime.GOARCH, "architectures, which replace {arch} in each SOURCE")
	push := flags.Bool("push", false, "upload it to the registry in its name")
	flags.StringVar(&spec.User, "user", "65532:65532", "the user that it runs as")
	flags.StringVar(&spec.Account, "account", "", "a user and group to add, as `NAME:ID`")
	flags.Func("env", "a variable of its environment, as `NAME=VALUE`; may be repeated", func(pair string) error {
		if strings.Index(pair, "=") < 1 {
			return errors.New("it is not NAME=VALUE")
		}
		spec.Env = append(spec.Env, pair)
		return nil
	})
	flags.StringVar(&spec.WorkingDir, "workdir", "", "the `folder` that it starts in")
	flags.StringVar(&spec.StopSignal, "stop-signal", "", "the `signal` that stops it, in place of SIGTERM")
	flags.StringVar(&spec.Debian, "debian", "", "a `folder` of unpacked Debian packages, from which the libraries come")
	flags.BoolVar(&spec.Compress, "compress", false, "compress its layer")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *dir == "" {
		return errors.New("-out is required")
	}
	tag, err := name.NewTag(*reference, name.StrictValidation)
	if err != nil {
		return fmt.Errorf("the image name %q is not REGISTRY/NAME:TAG: %w", *reference, err)
	}
	spec.Arches = strings.Fields(strings.ReplaceAll(*arches, ",", " "))
	for _, text := range flags.Args() {
		program, err := image.ParseProgram(text)
		if err != nil {
			return err
		}
		spec.Programs = append(spec.Programs, program)
	}

	index, err := image.Build(spec)
	if err != nil {
		return err
	}
	if err := image.Save(index, tag, *dir); err != nil {
		return err
	}
	if *push {
		if err := image.Push(ctx, index, tag); err != nil {
			return err
		}
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, digest)
	return err
}
