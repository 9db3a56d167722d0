package deploy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/spec"
)

// Render returns the objects of a run's application, its stores and its keeper, in an order fit to apply. The caller
// creates the namespace. Render uses the network only for app=upstream, stores=bitnami and an overlay's URL.
func Render(ctx context.Context, o spec.Deployment) ([]*unstructured.Unstructured, error) {
	return render(ctx, o, upstreamChecksum)
}

func render(ctx context.Context, o spec.Deployment, luaChecksum string) ([]*unstructured.Unstructured, error) {
	if err := errors.Join(Validate(o)...); err != nil {
		return nil, err
	}
	objects, err := buildTree(o)
	if err != nil {
		return nil, err
	}
	objects = slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool { return object.GetKind() == "Namespace" })

	if o.App != spec.AppCalibration {
		jwtSecret := rand.Text() + rand.Text()
		if err := configure(objects, o, jwtSecret); err != nil {
			return nil, err
		}
		if o.App == spec.AppUpstream {
			if objects, err = addUpstream(ctx, objects, o, jwtSecret, luaChecksum); err != nil {
				return nil, err
			}
		}
	}
	if err := errors.Join(tune(objects, o), admitWorkflows(objects, o.WorkflowNamespace)); err != nil {
		return nil, err
	}
	if o.Overlay != "" {
		if objects, err = applyOverlay(ctx, objects, o); err != nil {
			return nil, fmt.Errorf("overlay: %w", err)
		}
		if err := checkOwnStores(objects, o); err != nil {
			return nil, fmt.Errorf("overlay: a run writes to its stores and each reset empties them, so they must be its own pods:\n%w", err)
		}
	}
	return policiesFirst(objects), nil
}

// configure puts the run's values in the ConfigMaps and the Secret that the application reads.
func configure(objects []*unstructured.Unstructured, o spec.Deployment, jwtSecret string) error {
	stores, err := dataOf(objects, "ConfigMap", "stores")
	if err != nil {
		return err
	}
	if o.MongoDB == spec.MongoDBSharded {
		stores["MONGODB_SHARDS"] = strings.Join(shards(o), ",")
	}
	if o.Redis == spec.RedisReplicated {
		stores["REDIS_REPLICA_COUNT"] = strconv.Itoa(o.RedisReplicas)
	}

	tracing, err := dataOf(objects, "ConfigMap", "tracing")
	if err != nil {
		return err
	}
	clear(tracing)
	if o.OTLPEndpoint != "" {
		tracing["OTEL_EXPORTER_OTLP_ENDPOINT"] = o.OTLPEndpoint
		tracing["OTEL_TRACES_SAMPLER_ARG"] = strconv.FormatFloat(o.TraceSampling, 'f', -1, 64)
		if o.RunID != "" {
			tracing["OTEL_RESOURCE_ATTRIBUTES"] = "kneepoint.run=" + o.RunID
		}
	}

	jwt, err := dataOf(objects, "Secret", "jwt")
	if err != nil {
		return err
	}
	jwt["JWT_SECRET"] = secretValue([]byte(jwtSecret))
	return nil
}
