-- What a person could see when they last marked their news as seen. Sharing writes nothing here.
CREATE TABLE news_seen (
    org ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    -- Ids, with a space between them.
    resources TEXT NOT NULL,
    PRIMARY KEY (org, person)
);

-- The scopes that the agent requested when the person last answered it.
ALTER TABLE agent_grants ADD COLUMN offered TEXT NOT NULL DEFAULT '[]';
UPDATE agent_grants SET offered = COALESCE((SELECT requested_scopes FROM agents
    WHERE agents.org = agent_grants.org AND agents.id = agent_grants.agent), '[]');
