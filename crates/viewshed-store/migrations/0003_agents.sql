-- Agents, their conversations, and the work that is done for them.

-- OpenAI-compatible chat servers.
CREATE TABLE models (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    name TEXT NOT NULL,
    url TEXT NOT NULL,
    model TEXT NOT NULL,
    sealed_key BLOB,
    everyone BOOLEAN NOT NULL,
    group_ids TEXT NOT NULL,
    daily_messages BIGINT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (org, id)
);

-- How many messages a person sent on the last day that they used a model.
CREATE TABLE model_usage (
    org ID_TEXT NOT NULL,
    model ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    day BIGINT NOT NULL,
    messages BIGINT NOT NULL,
    PRIMARY KEY (org, model, person),
    FOREIGN KEY (org, model) REFERENCES models (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE connected_apps (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    url TEXT NOT NULL,
    sealed_secret BLOB,
    tools TEXT NOT NULL,
    tools_error TEXT,
    listed_at BIGINT,
    PRIMARY KEY (org, id),
    FOREIGN KEY (org, id) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE agents (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    relay_url TEXT,
    relay_model ID_TEXT,
    instructions TEXT NOT NULL,
    requested_scopes TEXT NOT NULL,
    manifest_version BIGINT NOT NULL,
    -- Counts the relay's addresses. A delivery is good only for the one that it was made for.
    epoch BIGINT NOT NULL,
    pseudonym_key BLOB NOT NULL,
    endpoint_id ID_TEXT NOT NULL,
    sealed_keys BLOB,
    taken_down_at BIGINT,
    last_relay_at BIGINT,
    last_relay_worked BOOLEAN,
    PRIMARY KEY (org, id),
    FOREIGN KEY (org, id) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE agent_bindings (
    org ID_TEXT NOT NULL,
    agent ID_TEXT NOT NULL,
    resource ID_TEXT NOT NULL,
    PRIMARY KEY (org, agent, resource),
    FOREIGN KEY (org, agent) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (org, resource) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX agent_bindings_by_resource ON agent_bindings (org, resource);

CREATE TABLE agent_grants (
    org ID_TEXT NOT NULL,
    agent ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    scopes TEXT NOT NULL,
    PRIMARY KEY (org, agent, person),
    FOREIGN KEY (org, agent) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX agent_grants_by_person ON agent_grants (org, person);

CREATE TABLE conversations (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    agent ID_TEXT NOT NULL,
    started_by ID_TEXT NOT NULL,
    title TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (org, id),
    FOREIGN KEY (org, agent) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX conversations_by_agent ON conversations (org, agent);

CREATE TABLE conversation_members (
    org ID_TEXT NOT NULL,
    conversation ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    PRIMARY KEY (org, conversation, person),
    FOREIGN KEY (org, conversation) REFERENCES conversations (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX conversation_members_by_person ON conversation_members (org, person);

CREATE TABLE deliveries (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    agent ID_TEXT NOT NULL,
    epoch BIGINT NOT NULL,
    conversation ID_TEXT NOT NULL,
    position BIGINT NOT NULL,
    person ID_TEXT NOT NULL,
    -- The person's message that caused it: directly, or by way of an approval.
    message ID_TEXT NOT NULL,
    approval ID_TEXT,
    draft ID_TEXT NOT NULL,
    status TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    sources TEXT NOT NULL,
    last_error TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    -- While it is queued: the time of the next attempt, or the end of the lease on this one.
    due_at BIGINT,
    PRIMARY KEY (org, id),
    UNIQUE (org, conversation, position),
    FOREIGN KEY (org, conversation) REFERENCES conversations (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX deliveries_by_agent ON deliveries (org, agent, created_at, id);
CREATE INDEX deliveries_waiting ON deliveries (org, conversation, position) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_due ON deliveries (due_at) WHERE due_at IS NOT NULL;

-- The passages that a delivery was given, and so may cite.
CREATE TABLE delivery_passages (
    org ID_TEXT NOT NULL,
    delivery ID_TEXT NOT NULL,
    ref ID_TEXT NOT NULL,
    citation TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (org, delivery, ref),
    FOREIGN KEY (org, delivery) REFERENCES deliveries (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE drafts (
    org ID_TEXT NOT NULL,
    delivery ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    text TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (org, delivery),
    UNIQUE (org, id),
    FOREIGN KEY (org, delivery) REFERENCES deliveries (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE messages (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    conversation ID_TEXT NOT NULL,
    position BIGINT NOT NULL,
    -- NULL for the agent.
    author ID_TEXT,
    -- The delivery that carries a person's message, or that the agent answered.
    delivery ID_TEXT NOT NULL,
    text TEXT NOT NULL,
    citations TEXT NOT NULL,
    idempotency_key TEXT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (org, id),
    UNIQUE (org, conversation, position),
    FOREIGN KEY (org, conversation) REFERENCES conversations (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX messages_by_delivery ON messages (org, delivery);
CREATE UNIQUE INDEX messages_by_key ON messages (org, conversation, author, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE approvals (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    delivery ID_TEXT NOT NULL,
    agent ID_TEXT NOT NULL,
    conversation ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    app ID_TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    state TEXT NOT NULL,
    -- Committed before the app is called, so that it is never called again.
    started BOOLEAN NOT NULL,
    result TEXT,
    error TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    -- When a worker should next look at it; NULL once its end has been announced.
    due_at BIGINT,
    PRIMARY KEY (org, id),
    FOREIGN KEY (org, delivery) REFERENCES deliveries (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX approvals_by_delivery ON approvals (org, delivery);
CREATE INDEX approvals_by_person ON approvals (org, person);
CREATE INDEX approvals_due ON approvals (due_at) WHERE due_at IS NOT NULL;
