ALTER TABLE models ADD COLUMN vision BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE models ADD COLUMN refuses_stream_options BOOLEAN NOT NULL DEFAULT FALSE;

-- Money is whole millionths of the currency. A cost also has what is left over, in trillionths.
-- A price is for a million tokens.
ALTER TABLE models ADD COLUMN input_price BIGINT;
ALTER TABLE models ADD COLUMN output_price BIGINT;

CREATE TABLE deleted_models (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (org, id)
);

-- One row for each step of a run. It refers to no other table, so nothing that is deleted takes a
-- cost with it. `department` is empty for someone who had none.
CREATE TABLE ledger (
    org ID_TEXT NOT NULL,
    delivery ID_TEXT NOT NULL,
    step BIGINT NOT NULL,
    at BIGINT NOT NULL,
    month ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    department ID_TEXT NOT NULL,
    model ID_TEXT NOT NULL,
    agent ID_TEXT NOT NULL,
    messages BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    estimates BIGINT NOT NULL,
    cost_micros BIGINT NOT NULL,
    cost_picos BIGINT NOT NULL,
    PRIMARY KEY (org, delivery, step)
);
CREATE INDEX ledger_by_time ON ledger (org, at);
CREATE INDEX ledger_by_person ON ledger (org, person, at);

-- The steps that have yet to be moved to the ledger and added to the sums. One is open while its
-- request may be running.
CREATE TABLE charges (
    org ID_TEXT NOT NULL,
    delivery ID_TEXT NOT NULL,
    step BIGINT NOT NULL,
    at BIGINT NOT NULL,
    month ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    department ID_TEXT NOT NULL,
    model ID_TEXT NOT NULL,
    agent ID_TEXT NOT NULL,
    messages BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    estimates BIGINT NOT NULL,
    cost_micros BIGINT NOT NULL,
    cost_picos BIGINT NOT NULL,
    is_open BOOLEAN NOT NULL,
    reserved_micros BIGINT NOT NULL,
    PRIMARY KEY (org, delivery, step)
);

-- The ledger added up for each UTC day and month. `dimension` names the column that `item` is from.
CREATE TABLE usage_sums (
    org ID_TEXT NOT NULL,
    span ID_TEXT NOT NULL,
    dimension ID_TEXT NOT NULL,
    starts_at BIGINT NOT NULL,
    item ID_TEXT NOT NULL,
    messages BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    estimates BIGINT NOT NULL,
    cost_micros BIGINT NOT NULL,
    cost_picos BIGINT NOT NULL,
    PRIMARY KEY (org, span, dimension, starts_at, item)
);
CREATE INDEX usage_sums_by_cost
    ON usage_sums (org, span, dimension, starts_at, (cost_micros + cost_picos / 1000000), messages, item)
    WHERE span = 'month';

-- How many rows a month has in `usage_sums`.
CREATE TABLE usage_counts (
    org ID_TEXT NOT NULL,
    dimension ID_TEXT NOT NULL,
    starts_at BIGINT NOT NULL,
    items BIGINT NOT NULL,
    PRIMARY KEY (org, dimension, starts_at)
);

CREATE TABLE budgets (
    org ID_TEXT NOT NULL,
    department ID_TEXT NOT NULL,
    monthly BIGINT NOT NULL,
    each_person BIGINT,
    PRIMARY KEY (org, department)
);

-- A role that stands in for `admin` goes on doing so.
UPDATE roles SET capabilities = replace(capabilities, ']', ',"usage.read"]')
WHERE capabilities LIKE '%"visibility.manage"%' AND capabilities LIKE '%"directory.manage"%'
    AND capabilities LIKE '%"audit.read"%' AND capabilities LIKE '%"settings.manage"%';

-- The rules are JSON lists of whom they name.
CREATE TABLE model_audiences (
    org ID_TEXT NOT NULL,
    model ID_TEXT NOT NULL,
    everyone BOOLEAN NOT NULL,
    allow_rules TEXT NOT NULL,
    deny_rules TEXT NOT NULL,
    PRIMARY KEY (org, model)
);
INSERT INTO model_audiences
SELECT org, id, everyone,
    replace(replace(replace(group_ids, '","', '"},{"group":"'), '["', '[{"group":"'), '"]', '"}]'), '[]'
FROM models;
ALTER TABLE models DROP COLUMN everyone;
ALTER TABLE models DROP COLUMN group_ids;
