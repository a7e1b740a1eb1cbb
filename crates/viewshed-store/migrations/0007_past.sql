-- JSON: hashes of the addresses that a person gave up, and the groups that they were removed from.
ALTER TABLE people ADD COLUMN past TEXT;

-- Those who were removed before this column was kept. Opening the store fills it in for them.
CREATE INDEX people_without_past ON people (org, id) WHERE removed AND past IS NULL;
