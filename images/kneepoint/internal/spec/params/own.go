package params

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// ownApp stands for any user's application where conditions name a value of app.
const ownApp = "FOLDER"

// scriptGenerators gives the generator that each kind of script needs.
var scriptGenerators = map[string]string{spec.K6Script: spec.K6, spec.LuaScript: spec.WRK2}

// neededGenerator returns the only generator that can measure an application, if there is one. wrk2 opens a connection for
// each request a second as a trial starts, and the backlog of so many TLS handshakes would fail rates far under the knee.
func neededGenerator(own *spec.Own, connections string) string {
	if own.Workload == spec.RequestList && own.Target.Scheme == "https" && connections == "" {
		return spec.K6
	}
	return scriptGenerators[own.Workload]
}

const tooManyHandshakes = "over https, wrk2 needs connections, such as connections=100, as the handshakes of its default number would set the knee"

// CheckApp refuses a value of app that names no application. Its errors never repeat a URL, which may hold a password.
func CheckApp(app string) error {
	name, isConfigMap := strings.CutPrefix(app, spec.ConfigMapPrefix)
	builtIn := lo.FlatMap(spec.Applications(), func(application spec.Application, _ int) []string { return application.Apps })
	var err error
	switch {
	case isConfigMap:
		_, err = objectName("ConfigMap")(name)
	case spec.IsURL(app):
		_, err = spec.ParseGitURL(app)
	case strings.Contains(app, "@") && strings.Contains(app, ":"):
		err = errors.New("a git URL must start with https://")
	case !spec.IsOwn(app) && !slices.Contains(builtIn, app):
		slices.Sort(builtIn)
		err = fmt.Errorf("%.40q is not one of %s; your own is %sNAME, a git URL or ./FOLDER", app, strings.Join(builtIn, ", "), spec.ConfigMapPrefix)
	}
	return err
}

// application reads app. A user's application whose folder wasn't read is taken for a list of requests.
func (r *reader) application() (app string, own *spec.Own) {
	if !spec.IsOwn(r.values["app"]) {
		r.values["app"] = strings.ToLower(r.values["app"])
	}
	if app = r.checked("app", CheckApp); !spec.IsOwn(app) {
		return cmp.Or(app, r.values["app"]), nil
	}
	own = new(*cmp.Or(r.own, &spec.Own{Name: app, Target: spec.Service{Service: "unread", Port: 8080}, Workload: spec.RequestList}))
	if generator := neededGenerator(own, r.values["connections"]); generator != "" && r.values["generator"] != "" {
		r.values["generator"] = generator
	}
	return app, own
}

// CheckOwn refuses submitted values that a user's application contradicts, since overruling them would measure something else.
func (a Arguments) CheckOwn(own *spec.Own) (problems spec.Checks) {
	if own == nil {
		return nil
	}
	values, needed := a.Values(), scriptGenerators[own.Workload]
	asked := strings.ToLower(strings.TrimSpace(values["generator"]))
	problems.Require(needed == "" || asked == "" || asked == needed, "generator", "the application's script needs %s, not %.20s", needed, asked)
	problems.Require(needed != "" || asked != spec.WRK2 || neededGenerator(own, values["connections"]) == "", "generator", "give k6: %s", tooManyHandshakes)
	problems.Require(own.Target.Namespace == "" || values["nodes"] == "", "nodes", "a Service that already runs is measured on the nodes that it has")
	return problems
}

// checkOwn holds the rules that only a user's application has.
func checkOwn(p spec.Plan) (problems spec.Checks) {
	problems.Require(p.Load.Generator != spec.WRK2 || !p.Load.UsesTLS() || p.Parameters["connections"] != "", "connections", "%s", tooManyHandshakes)
	if !p.Deployment.AlreadyRuns() {
		return problems
	}
	problems.Require(p.Parameters["max-rate"] != "", "max-rate", "is required for a Service that already runs: give the most that it may be sent")
	problems.Require(p.Search.Lanes == 0, "lanes", "can't be used, as each lane needs a deployment of its own")
	for _, name := range []string{"replicas", "resources", "overlay", "node-selector"} {
		problems.Require(p.Parameters[name] == "", name, "can't be used, as a Service that already runs is left as it is")
	}
	return problems
}

// requests returns the application's request types, with the parameters weights and request-slas laid over them.
func (r *reader) requests(config spec.Load, own *spec.Own) []spec.RequestType {
	if own != nil {
		config.Requests = own.Requests
	}
	if r.values["weights"]+r.values["request-slas"] == "" || (own != nil && own.Digest == "") {
		return config.Requests
	}
	types := slices.Clone(config.Types())
	names := lo.Map(types, func(request spec.RequestType, _ int) string { return request.Name })
	each := func(parameter, example string, set func(*spec.RequestType, string) error) {
		err := eachPair(r.values[parameter], example, func(name, value string) error {
			switch {
			case config.Workload == spec.K6Script && parameter == "request-slas":
				// The names are in the script, so the load pods check them.
				types = append(types, spec.RequestType{Name: name})
				return set(&types[len(types)-1], value)
			case len(names) == 0:
				return fmt.Errorf("the workload %s has no request types to choose among", config.Workload)
			case !slices.Contains(names, name):
				return checkChoice(name, names...)
			}
			return set(&types[slices.Index(names, name)], value)
		})
		if err != nil {
			r.report(fmt.Errorf("%s: %w", parameter, err))
		}
	}
	var weighed []string
	each("weights", "NAME=60", func(request *spec.RequestType, text string) (err error) {
		weighed = append(weighed, request.Name)
		request.Weight, err = ParseWeight(text)
		return err
	})
	each("request-slas", "NAME=500ms", func(request *spec.RequestType, text string) (err error) {
		request.LatencyMS, err = ParseLimitMS(text)
		return err
	})
	if missing := lo.Without(names, weighed...); len(weighed) > 0 && len(missing) > 0 {
		r.report(fmt.Errorf("weights: give %s a weight too, which may be 0", strings.Join(missing, " and ")))
	} else if len(weighed) > 0 && lo.SumBy(types, func(request spec.RequestType) float64 { return request.Weight }) == 0 {
		r.report(errors.New("weights: at least one must be above 0"))
	}
	return types
}

// ParseWeight reads a request type's weight, such as 9, 0.1 or 60%.
func ParseWeight(text string) (float64, error) {
	const most = 1e9
	weight, err := units.ParseNumber(strings.TrimSpace(strings.TrimSuffix(text, "%")))
	if err == nil && (weight < 0 || weight > most) {
		return 0, fmt.Errorf("must be from 0 to %.0f, not %.40s", most, text)
	}
	return weight, err
}

// ParseLimitMS reads a request type's own latency limit.
func ParseLimitMS(text string) (float64, error) {
	limit, err := within(units.ParseDuration, time.Microsecond, spec.LongestLatency-time.Second)(text)
	return float64(limit) / float64(time.Millisecond), err
}
