-- Offset gaps below waived_below are allowed, because a re-snapshot or an operator has resolved them.
ALTER TABLE shoveler.offsets ADD waived_below bigint NOT NULL DEFAULT 0;

-- The record at which a partition has failed. kind is 'gap' if records are lost or out of order, otherwise 'record'.
CREATE TABLE shoveler.stops (
  connector text NOT NULL,
  topic text NOT NULL,
  partition int NOT NULL,
  target text NOT NULL,
  wanted_name text NOT NULL,
  table_name text NOT NULL,
  last_offset bigint NOT NULL,
  kind text NOT NULL,
  parked boolean NOT NULL,
  reason text NOT NULL,
  since timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (connector, topic, partition)
);

CREATE TABLE shoveler.dead_letters (
  target text NOT NULL,
  wanted_name text NOT NULL,
  records bigint NOT NULL,
  PRIMARY KEY (target, wanted_name)
);

-- The offsets at which a source table's changes up to source_time end.
CREATE TABLE shoveler.watermarks (
  origin text NOT NULL,
  connector text NOT NULL,
  source_time timestamptz NOT NULL,
  target text NOT NULL,
  topics text[] NOT NULL,
  partitions int[] NOT NULL,
  offsets bigint[] NOT NULL,
  PRIMARY KEY (origin, connector, source_time)
);

CREATE VIEW shoveler.watermark_states AS
SELECT w.origin, w.connector, w.source_time, w.target, NOT EXISTS (
  SELECT FROM unnest(w.topics, w.partitions, w.offsets) e(topic, partition, last_offset)
  WHERE e.last_offset >= coalesce((
    SELECT next_offset FROM shoveler.offsets o
    WHERE (o.connector, o.topic, o.partition) = (w.connector, e.topic, e.partition)), 0)) AS reached
FROM shoveler.watermarks w;

CREATE OR REPLACE VIEW shoveler.tables AS
SELECT s.target, s.table_schema, s.table_name,
       s.origin::json->>'server' AS source_server,
       s.origin::json->>'database' AS source_database,
       s.origin::json->>'schema' AS source_schema,
       s.origin::json->>'table' AS source_table,
       CASE WHEN stop.parked THEN 'parked'
            WHEN NOT stop.parked THEN 'stopped'
            WHEN p.progress->>'stale' IS NOT NULL THEN 'needs resync'
            WHEN (p.progress->>'copying')::bool THEN 'copying'
            ELSE 'streaming' END AS state,
       coalesce(stop.reason, p.progress->>'stale') AS reason,
       epoch + (p.progress->>'changedAt')::bigint * interval '1 microsecond' AS last_changed_at,
       (SELECT count(*) FROM shoveler.waiting_changes w WHERE w.table_id = s.id) AS waiting_changes,
       (SELECT max(source_time) FROM shoveler.watermark_states w
        WHERE (w.origin, w.target) = (s.origin, s.target) AND reached AND p.progress->>'stale' IS NULL
          AND source_time > epoch + coalesce((p.progress #>> '{resync,time}')::bigint, 0) * interval '1 microsecond'
       ) AS complete_through,
       coalesce((p.progress #>> '{activity,copiedRows}')::bigint, 0) AS copied_rows
FROM shoveler.table_states s
JOIN (SELECT table_id, progress::jsonb FROM shoveler.table_progress OFFSET 0) p ON p.table_id = s.id
CROSS JOIN (VALUES (timestamptz '2000-01-01 00:00:00+00')) e(epoch)
LEFT JOIN LATERAL (
  SELECT parked, reason FROM shoveler.stops t
  WHERE (t.target, t.wanted_name) = (s.target, s.wanted_name) ORDER BY parked, since LIMIT 1) stop ON true;
