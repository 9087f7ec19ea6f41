-- Recipes for a run's file. Paste one into run.sql("..."), socsim query FILE "..." or any DuckDB client.
-- They are written for `socsim run masks`: put in your own metrics, columns, labels and steps.
-- The tables are described in docs/file-format.md.

-- Each metric's last value, and its peak
SELECT metric, arg_max(value, step) AS last, max(value) AS peak, first(step ORDER BY value DESC, step) AS peak_step
FROM metrics WHERE stratum = 'all'
GROUP BY metric ORDER BY metric;

-- A column for each subgroup
PIVOT (SELECT step, stratum, value FROM metrics WHERE metric = 'share.wear a mask')
ON stratum IN ('age=young', 'age=middle-aged', 'age=elderly') USING first(value)
ORDER BY step;

-- A moving average over four steps
SELECT step, avg(value) OVER (ORDER BY step ROWS 3 PRECEDING) AS average
FROM metrics WHERE metric = 'new.wear a mask' AND stratum = 'all'
ORDER BY step;

-- When each subgroup first reached a level
-- The step is null for one that never did.
SELECT stratum, min(step) FILTER (WHERE value >= 0.12) AS step
FROM metrics WHERE metric = 'share.wear a mask'
GROUP BY stratum ORDER BY stratum;

-- Shares with the margin of error of the survey behind them
-- At 95%, as if each respondent had answered once. Made-up people have no survey behind them, and so no margin.
SELECT stratum, value AS share, effective_size, 1.96 * sqrt(value * (1 - value) / effective_size) AS margin
FROM metrics JOIN subgroups USING (run_id, stratum)
WHERE metric = 'share.wear a mask' AND step = 16
ORDER BY stratum;

-- A cross-table that record.by did not ask for
SELECT age, choice, count(*) AS people, count(*) / sum(count(*)) OVER (PARTITION BY age) AS share
FROM state_at(1, 16)
GROUP BY age, choice ORDER BY age, choice;

-- Who changed between two steps
SELECT earlier.choice AS was, later.choice AS became, count(*) AS people
FROM state_at(1, 0) earlier JOIN state_at(1, 16) later USING (agent_id)
GROUP BY ALL ORDER BY ALL;

-- Each person's first step in a state, for survival analysis
-- It is null for those who never got there.
SELECT agent_id, min(moment) FILTER (WHERE choice = 'wear a mask') AS first_step
FROM range(17) steps(moment), state_at(1, steps.moment)
GROUP BY agent_id ORDER BY agent_id;

-- The steps in which one person changed
SELECT step, lag(choice) OVER (ORDER BY step) AS was, choice AS became
FROM history(1, 7)
QUALIFY was != became ORDER BY step;

-- What the timeline and the policy did
SELECT step, kind, data FROM events WHERE kind LIKE 'change%' ORDER BY step;

-- The cells in which a model most favoured an option
SELECT cell, max(probability) AS probability, sum(people) AS decisions
FROM decisions WHERE mind = 'archetype' AND option = 'wear a mask'
GROUP BY cell ORDER BY probability DESC, cell LIMIT 10;

-- The prompts whose answers deserve least trust
-- Mass is the probability that the model gave to any of the options at all.
SELECT mass, prompt FROM answers WHERE mass NOTNULL ORDER BY mass, prompt LIMIT 5;

-- A policy's effect, from two files
-- This one needs DuckDB itself, since socsim reads only one file. Both runs must have the same seed.
ATTACH 'runs/masks-seed1.duckdb' AS baseline (READ_ONLY);
ATTACH 'runs/masks-no-outbreak-seed1.duckdb' AS policy (READ_ONLY);
SELECT step, stratum, treated.value - untreated.value AS effect
FROM policy.metrics treated JOIN baseline.metrics untreated USING (step, metric, stratum)
WHERE metric = 'share.wear a mask'
ORDER BY step, stratum;
