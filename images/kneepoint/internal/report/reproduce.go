package report

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func reproduce(run record.Result, template string, known []params.Parameter) []page.Block {
	if len(run.Plan.Parameters) == 0 {
		return []page.Block{page.Note("The result holds no parameters.")}
	}
	return []page.Block{
		page.Code(command(template, known, run.Plan.Parameters)),
		page.Note("These are the parameters that differ from Kneepoint's own defaults. If your installation changes other defaults, " +
			"take their values from plan.parameters in result.json."),
	}
}

// command lists parameters in the template's order, and then any that this build doesn't know.
func command(template string, known []params.Parameter, parameters map[string]string) string {
	var names []string
	for _, parameter := range known {
		if value, saved := parameters[parameter.Name]; saved && value != parameter.Default {
			names = append(names, parameter.Name)
		}
	}
	knownNames := lo.Map(known, func(p params.Parameter, _ int) string { return p.Name })
	names = append(names, lo.Without(slices.Sorted(maps.Keys(parameters)), knownNames...)...)
	lines := []string{"argo submit -n kneepoint --from workflowtemplate/" + template}
	for _, name := range names {
		lines = append(lines, "-p "+shellescape.Quote(name+"="+withoutCredentials(parameters[name])))
	}
	return strings.Join(lines, " \\\n  ")
}

var (
	urlUser  = regexp.MustCompile(`(https?://)[^/?#\s]*@`)
	urlToken = regexp.MustCompile(`(?i)([?&][\w-]*(?:token|sig|signature|credential|key|password|secret)=)[^&\s]+`)
)

// withoutCredentials is for URLs, since a report is posted where a result is not.
func withoutCredentials(text string) string {
	return urlToken.ReplaceAllString(urlUser.ReplaceAllString(text, "${1}REDACTED@"), "${1}REDACTED")
}
