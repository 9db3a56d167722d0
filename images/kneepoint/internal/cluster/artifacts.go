package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ArtifactRepository is where Argo keeps a workflow's files. Unless the workflow's namespace names one, it is the controller's.
type ArtifactRepository struct {
	// Usable is false where a step that has an artifact would fail or hang.
	Usable bool
	// ArchivesLogs means that every pod needs the repository, and no template can opt out.
	ArchivesLogs bool
	// Problem is why a repository that is configured is not usable.
	Problem error
}

// artifactRepository looks for the repository's Secrets in the home namespace, as Argo mounts them from there.
func (c *Cluster) artifactRepository(ctx context.Context, settings map[string]any) ArtifactRepository {
	repository := ArtifactRepository{ArchivesLogs: settings["archiveLogs"] == true}
	// Every other key is a kind of storage.
	delete(settings, "archiveLogs")
	if len(settings) > 0 {
		repository.Problem = c.checkSecrets(ctx, settings)
		repository.Usable = repository.Problem == nil
	}
	return repository
}

// checkSecrets checks each setting, at any depth, such as `accessKeySecret: {name: s3, key: access}`.
func (c *Cluster) checkSecrets(ctx context.Context, settings map[string]any) error {
	for _, field := range slices.Sorted(maps.Keys(settings)) {
		inner, _ := settings[field].(map[string]any)
		name, _ := inner["name"].(string)
		key, _ := inner["key"].(string)
		if strings.HasSuffix(field, "Secret") && name != "" {
			keys, err := c.Secret(ctx, name)
			if _, found := keys[key]; err == nil && !found {
				err = fmt.Errorf("in namespace %s it has no key %s", c.Home, key)
			}
			if err != nil {
				return fmt.Errorf("Argo's artifact repository needs the Secret %s (%w): copy it from Argo's namespace", name, err) //nolint:staticcheck // a name
			}
		}
		if err := c.checkSecrets(ctx, inner); err != nil {
			return err
		}
	}
	return nil
}
