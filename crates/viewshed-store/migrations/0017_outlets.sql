-- Where each knowledge base's text may go. An entry ends with either of the things that it joins,
-- so an id that is used again inherits nothing.

-- The bases whose text goes only to what they name.
CREATE TABLE confined_bases (
    org ID_TEXT NOT NULL,
    base ID_TEXT NOT NULL,
    PRIMARY KEY (org, base),
    FOREIGN KEY (org, base) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE outlet_models (
    org ID_TEXT NOT NULL,
    base ID_TEXT NOT NULL,
    target ID_TEXT NOT NULL,
    PRIMARY KEY (org, base, target),
    FOREIGN KEY (org, base) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (org, target) REFERENCES models (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX outlet_models_by_target ON outlet_models (org, target);

-- Webhook agents and connected apps.
CREATE TABLE outlet_resources (
    org ID_TEXT NOT NULL,
    base ID_TEXT NOT NULL,
    target ID_TEXT NOT NULL,
    PRIMARY KEY (org, base, target),
    FOREIGN KEY (org, base) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (org, target) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX outlet_resources_by_target ON outlet_resources (org, target);
