-- The resources that were granted or denied to one audience at some time. People's rows of
-- `news_seen` share them. A roster's resources never change, so a node may keep them.
CREATE TABLE news_rosters (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    -- Null once the audience has a newer roster.
    audience TEXT,
    -- How many rows name it.
    uses BIGINT NOT NULL,
    resources TEXT NOT NULL,
    PRIMARY KEY (org, id)
);
CREATE INDEX news_rosters_by_audience ON news_rosters (org, audience);

-- Seen is the `granted` rosters, less the `denied` ones, plus `resources`, less `excepted`.
-- Each holds ids, with a space between them.
ALTER TABLE news_seen ADD COLUMN granted TEXT NOT NULL DEFAULT '';
ALTER TABLE news_seen ADD COLUMN denied TEXT NOT NULL DEFAULT '';
ALTER TABLE news_seen ADD COLUMN excepted TEXT NOT NULL DEFAULT '';
