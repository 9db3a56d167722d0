# Texts that the dashboards share. <name> stands for one of them, though not inside another.

# PromQL

# Prometheus stamps a pushed series when it scrapes it, so a run that is published again lies after its own time range.
# These look from 30 days before the range's end to a year after it.
beyond-the-range: "[400d] offset -370d"
each-minute-beyond-the-range: "[400d:1m] offset -370d"

# When each run began. A run that was pushed without its start has 1, the earliest.
run-starts: max by (run) (pushed:run_started_timestamp_seconds and on (run) pushed:run_info) or max by (run) (pushed:run_info)

# A run has this only while it has no knee.
provisional-knee: label_replace(pushed:provisional_knee_rps, "bound", "provisional, $1", "bound", "(.*)")

# Follows a series of runs, and labels it with what each run's rates count.
with-unit: >-
  * on (run) group_left (unit) max by (run, unit)
  (label_replace(label_replace(pushed:run_info, "unit", "request", "", ""), "unit", "iteration", "workload", "k6-script"))

# A knee that is only an upper bound served nothing inside the SLA, so it has no price.
price-per-million: >-
  1e6 / 3600 / max by (run, bound) (pushed:knee_rps{bound!="below"} > 0)
  * on (run) group_left () max by (run) (pushed:run_price_per_hour)

# Matchers for kneepoint_container_*, the add-on's scrape of cAdvisor, whose own names keep it from being counted twice.
containers: namespace="$namespace", container!="", node=~"$node"
interfaces: namespace="$namespace", interface!="lo", node=~"$node"

# Captures what is left of a pod's name without a StatefulSet's ordinal, or the hash and the random suffix that other
# controllers add. Kubernetes spells those two without vowels, and joins them in a name that is too long.
pod-name: (.+?)(?:-[0-9]+|(?:-[bcdfghjklmnpqrstvwxz2456789]{5,15}){1,2})?

# What tells one score of a node benchmark from another.
each-score: run, test, mode, node, unit

# Legends

# Every figure of power is shown with this, so that an estimate is never taken for a reading.
meter: "{{source}}, {{scope}}"
scored-node: "{{run}}: {{node}} {{mode}}"

# Descriptions

about-knee: >-
  The rate at which a trial meets the SLA half the time; from a bracket or a sweep, the highest that passed.
  A bound of at-least means that no rate failed, and below that none passed.
about-unit: A rate counts requests, or the iterations of a k6 script.
about-meter: >-
  The source is a sensor, or estimate for watts worked out from CPU use. The scope is the part of the machine that they cover.
provisional: "While the run goes, the figures are provisional: those of the trials so far."
one-trial: The trial is the diagnosis's heavy one, or else the fastest that passed. A dash is a figure that wasn't measured.
ten-rates: The mean of each rate's trials, for at most ten rates.
live-rate: A rate over 40 s or more, so it blurs short trials.
