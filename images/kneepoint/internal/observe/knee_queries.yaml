# The PromQL from which a run's knee is computed. $name is one of these:
# - another entry of this file;
# - $run, $limit (the SLA's, in seconds), $tolerated_limit, $served_share, or the sweep's $aggregate;
# - $failing, which is failing_in_sweep or failing_in_bracket;
# - otherwise, the run's series kneepoint_trial_name.

lost: $failed_requests + $unanswered_requests

# 1 or 0 for each valid trial: the one verdict, from its counts.
passed: >-
  ($late_requests + $lost <= bool $allowed_missed_requests) * ($lost <= bool $allowed_lost_requests)
  * ((kneepoint_trial_unserved_requests{run=$run,phase="probe"} <= bool $allowed_missed_requests) or $valid)
  * ((1 - $broken) or $valid) * (($types_over_sla == bool 0) or $valid)

# The trials whose percentile can't be taken at its word.
untrusted: ($lost > $allowed_lost_requests) or (($passed) == 0 and $sla_latency_seconds <= $limit)

# Mirrors knee.Observation.Unserved.
unserved: $achieved_rps < $offered_rps * ($served_share - $sla_latency_seconds / $duration_seconds)

# The rates at which more than half the valid trials failed.
most_missed: 2 * count by (rate) (($passed) == 0 or $sla_latency_seconds > $tolerated_limit) > count by (rate) ($offered_rps)

failing_in_bracket: $offered_rps and ($passed) == 0
failing_in_sweep: >-
  $offered_rps and on (rate) ($aggregate > $tolerated_limit or $untrusted or $unserved or $most_missed
  or ($offered_rps unless $sla_latency_seconds))

# A sweep's aggregates, by their names as parameters.
geomean: exp(avg by (rate) (ln($sla_latency_seconds)))
worst: max by (rate) ($sla_latency_seconds)

# The rules, likewise. Where no rate passes, both give the lowest rate, which the knee is below.
first-break: max($offered_rps < scalar(min($failing) or vector(+Inf))) or min($offered_rps)
highest-pass: max($offered_rps unless ($failing)) or min($offered_rps)
