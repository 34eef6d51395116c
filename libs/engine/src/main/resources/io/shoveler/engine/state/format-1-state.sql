-- Format 1 is released, so these statements must not change. Later formats are migrations; see StateSchema.
CREATE TABLE shoveler.format (version int NOT NULL);
INSERT INTO shoveler.format VALUES (1);
CREATE TABLE shoveler.offsets (
  connector text NOT NULL,
  topic text NOT NULL,
  partition int NOT NULL,
  owner uuid,
  next_offset bigint,
  memo text,
  PRIMARY KEY (connector, topic, partition)
) WITH (fillfactor = 30);
CREATE TABLE shoveler.table_states (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  target text NOT NULL,
  wanted_name text,
  folded_name text NOT NULL,
  table_schema text NOT NULL,
  table_name text NOT NULL,
  origin text NOT NULL,
  version bigint NOT NULL DEFAULT 0,
  definition text,
  history_of int UNIQUE REFERENCES shoveler.table_states ON DELETE CASCADE,
  UNIQUE (target, wanted_name),
  UNIQUE (target, folded_name)
);
CREATE TABLE shoveler.table_progress (
  table_id int PRIMARY KEY REFERENCES shoveler.table_states ON DELETE CASCADE,
  version bigint NOT NULL DEFAULT 0,
  progress text NOT NULL
) WITH (fillfactor = 30);
CREATE TABLE shoveler.tombstones (
  table_id int NOT NULL,
  probe bytea NOT NULL,
  position bytea NOT NULL,
  written_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (table_id, probe)
);
CREATE TABLE shoveler.handovers (
  table_id int NOT NULL,
  handover bytea NOT NULL,
  old_row text,
  PRIMARY KEY (table_id, handover)
);
CREATE TABLE shoveler.waiting_changes (
  table_id int NOT NULL,
  probe bytea NOT NULL,
  position bytea NOT NULL,
  awaits bytea,
  change text NOT NULL,
  PRIMARY KEY (table_id, probe, position)
);
CREATE INDEX ON shoveler.waiting_changes (table_id, awaits);
CREATE TABLE shoveler.history_ends (
  table_id int NOT NULL,
  probe bytea NOT NULL,
  position bytea NOT NULL,
  ended_at bigint NOT NULL,
  PRIMARY KEY (table_id, probe, position)
);
CREATE VIEW shoveler.tables AS
SELECT s.target, s.table_schema, s.table_name,
       s.origin::json->>'server' AS source_server,
       s.origin::json->>'database' AS source_database,
       s.origin::json->>'schema' AS source_schema,
       s.origin::json->>'table' AS source_table,
       CASE WHEN p.progress::json->>'stale' IS NOT NULL THEN 'needs resync'
            WHEN (p.progress::json->>'copying')::bool THEN 'copying'
            ELSE 'streaming' END AS state,
       p.progress::json->>'stale' AS reason,
       timestamptz '2000-01-01 00:00:00+00'
         + (p.progress::json->>'changedAt' || ' microseconds')::interval AS last_changed_at,
       (SELECT count(*) FROM shoveler.waiting_changes w WHERE w.table_id = s.id) AS waiting_changes
FROM shoveler.table_states s JOIN shoveler.table_progress p ON p.table_id = s.id;
