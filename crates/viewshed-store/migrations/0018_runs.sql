-- Runs of several steps, and what people are told about them.

ALTER TABLE agents ADD COLUMN max_steps BIGINT;
ALTER TABLE agents ADD COLUMN search_first BOOLEAN;

ALTER TABLE deliveries ADD COLUMN steps TEXT NOT NULL DEFAULT '[]';
ALTER TABLE deliveries ADD COLUMN trouble TEXT;

ALTER TABLE messages ADD COLUMN ending TEXT;
-- The only addresses in it that may be shown as links. NULL if any may.
ALTER TABLE messages ADD COLUMN links TEXT;

-- A statement that waits to be confirmed. It has no app, so `app` holds its agent.
ALTER TABLE approvals ADD COLUMN is_memory BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE approvals ADD COLUMN automatic BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE approvals ADD COLUMN offers_unasked BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE approvals ADD COLUMN own_account BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE approvals ADD COLUMN awaits_connection BOOLEAN NOT NULL DEFAULT FALSE;

-- What a played agent's model has called and been told. A plain answer has no row.
CREATE TABLE runs (
    org ID_TEXT NOT NULL,
    delivery ID_TEXT NOT NULL,
    transcript TEXT NOT NULL,
    PRIMARY KEY (org, delivery),
    FOREIGN KEY (org, delivery) REFERENCES deliveries (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

-- The apps whose `auto` tools a person lets an agent call without asking.
CREATE TABLE unasked_apps (
    org ID_TEXT NOT NULL,
    agent ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    app ID_TEXT NOT NULL,
    PRIMARY KEY (org, agent, person, app),
    FOREIGN KEY (org, agent, person) REFERENCES agent_grants (org, agent, person) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (org, app) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX unasked_apps_by_app ON unasked_apps (org, app);

-- Nothing says which links in these answers their models had been given.
UPDATE messages SET links = '[]' WHERE author IS NULL AND EXISTS (
    SELECT 1 FROM deliveries d JOIN agents a ON a.org = d.org AND a.id = d.agent
    JOIN delivery_sources s ON s.org = d.org AND s.delivery = d.id
    WHERE d.org = messages.org AND d.id = messages.delivery AND a.relay_model IS NOT NULL);

-- An app that its conversation never called was only offered.
UPDATE delivery_sources SET kind = 'offered' WHERE kind = 'resource'
    AND EXISTS (SELECT 1 FROM connected_apps c WHERE c.org = delivery_sources.org AND c.id = delivery_sources.source)
    AND NOT EXISTS (SELECT 1 FROM retired_sources r WHERE r.org = delivery_sources.org AND r.source = delivery_sources.source)
    AND NOT EXISTS (
        SELECT 1 FROM deliveries d JOIN deliveries e ON e.org = d.org AND e.conversation = d.conversation
        JOIN approvals a ON a.org = e.org AND a.delivery = e.id
        WHERE d.org = delivery_sources.org AND d.id = delivery_sources.delivery
        AND a.app = delivery_sources.source AND a.started);
