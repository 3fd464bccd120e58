-- These views show the rows that openrec computes from: each identity's winner, unless it is a delete. See docs/hive.md.
-- 'openrec catalog --create-tables' runs this file; by hand:
--   beeline -u jdbc:hive2://HOST:10000 -f history-views.sql
--
-- The views use only SQL that both Hive and Spark support. They avoid LATERAL VIEW, because Hive 4.0 can lose a WHERE
-- clause above one.
-- get_json_object cannot tell an object from a string that holds one, so a field that must be a scalar and is not is
-- first renamed to _shape. Spark fails on a bad cast, so a pattern guards each cast.
-- The views check the length of an id or a name in `data`, and check it for lone surrogates in `marked`.

-- This view has every line that is a bare entity or has a valid envelope, with the columns that order mutations.
-- `data` is compact JSON.
-- `marked` is NULL unless the line escapes a surrogate. It is then `data`, with <lone surrogate> in place of each
-- surrogate that has no pair.
CREATE VIEW IF NOT EXISTS `openrec`.history_messages TBLPROPERTIES ('openrec.format' = '2') AS
SELECT entity_type, dt, deleted,
  CASE WHEN occurred >= 100000000000000000 THEN CAST(occurred AS BIGINT) DIV 1000000
    WHEN occurred >= 100000000000000 THEN CAST(occurred AS BIGINT) DIV 1000
    WHEN occurred >= 1000000000 AND occurred < 100000000000 THEN CAST(CAST(occurred AS DECIMAL(30, 18)) * 1000 AS BIGINT)
    ELSE CAST(occurred AS BIGINT) END AS occurred_at,
  kafka_timestamp, kafka_offset,
  CASE WHEN own_time >= 0 AND own_time = CAST(own_time AS BIGINT) THEN CAST(own_time AS BIGINT) DIV
    CASE WHEN own_time < 100000000000 THEN 1 WHEN own_time < 100000000000000 THEN 1000
      WHEN own_time < 100000000000000000 THEN 1000000 ELSE 1000000000 END END AS business_time,
  digest, `data`, marked
FROM (
  SELECT entity_type, dt, deleted, digest, `data`, marked,
    CAST(IF(kafka_timestamp RLIKE '^[0-9]{1,18}$', kafka_timestamp, '0') AS BIGINT) AS kafka_timestamp,
    CAST(IF(kafka_timestamp IS NOT NULL AND kafka_offset RLIKE '^[0-9]{1,18}$', kafka_offset, '0') AS BIGINT) AS kafka_offset,
    CASE WHEN occurred RLIKE '^\\s*[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,3})?\\s*$' THEN
      CASE WHEN abs(CAST(occurred AS DOUBLE)) < 9.2e18 THEN CAST(trim(occurred) AS DECIMAL(38, 18)) END END AS occurred,
    CASE WHEN own_time RLIKE '^\\s*[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,3})?\\s*$' THEN
      CASE WHEN abs(CAST(own_time AS DOUBLE)) < 9.2e18 THEN CAST(trim(own_time) AS DECIMAL(38, 18)) END END AS own_time
  FROM (
    SELECT entity_type, dt, deleted, digest, `data`, marked, occurred, kafka_timestamp, kafka_offset,
      CASE entity_type
        WHEN 'event' THEN get_json_object(`data`, '$.time')
        WHEN 'item' THEN IF(get_json_object(`data`, '$.modifyTime') RLIKE '[^\\x00-\\x20]',
          get_json_object(`data`, '$.modifyTime'), get_json_object(`data`, '$.pubTime'))
        ELSE IF(get_json_object(`data`, '$.loginTime') RLIKE '[^\\x00-\\x20]',
          get_json_object(`data`, '$.loginTime'), get_json_object(`data`, '$.registerTime')) END AS own_time
    FROM (
      SELECT entity_type, dt, substr(md5(`json`), 1, 16) AS digest,
        enveloped IS NOT NULL AND op = 'DELETE' AS deleted,
        IF(enveloped IS NULL, '0', coalesce(get_json_object(`json`, '$.occurredAt'),
          IF(instr(get_json_object(`json`, '$'), '"occurredAt":null') > 0, 'null', '0'))) AS occurred,
        IF(enveloped IS NULL, get_json_object(`json`, '$'), get_json_object(`json`, '$.data')) AS `data`,
        IF(enveloped IS NULL, marked, get_json_object(marked, '$.data')) AS marked,
        CASE WHEN enveloped IS NOT NULL THEN get_json_object(`json`, '$.kafkaTimestamp') END AS kafka_timestamp,
        get_json_object(`json`, '$.kafkaOffset') AS kafka_offset
      FROM (
        SELECT entity_type, dt, `json`, get_json_object(`json`, '$.schemaVersion') AS enveloped,
          get_json_object(`json`, '$.operation') AS op,
          CASE WHEN `json` RLIKE '\\\\u[dD][89a-fA-F]' THEN regexp_replace(regexp_replace(`json`, '\\\\\\\\', '/'),
            '(?i)\\\\ud[89ab]..(?!\\\\ud[c-f])|(?<!\\\\ud[89ab]..)\\\\ud[c-f]..', '<lone surrogate>') END AS marked
        FROM (
          SELECT 'user' AS entity_type, dt, `json` FROM `openrec`.user_entity
          UNION ALL SELECT 'item' AS entity_type, dt, `json` FROM `openrec`.item_entity
          UNION ALL SELECT 'event' AS entity_type, dt, `json` FROM `openrec`.event_entity
        ) history
        -- Only a line that is one whole value lets the parser reach the end.
        WHERE octet_length(`json`) <= 1048576 AND `json` RLIKE '^\\s*\\{'
          AND get_json_object(concat('{"message":', `json`, ',"end":1}'), '$.end') IS NOT NULL
      ) objects
      WHERE enveloped IS NULL OR (enveloped RLIKE '^1([.]0*)?$' AND op IN ('INSERT', 'UPDATE', 'DELETE')
        AND get_json_object(`json`, '$.entityType') = entity_type AND `json` RLIKE '"data"\\s*:\\s*\\{')
    ) opened
  ) timed
) numbers
WHERE occurred IS NOT NULL;

CREATE VIEW IF NOT EXISTS `openrec`.user_resolved TBLPROPERTIES ('openrec.format' = '2') AS
SELECT id,
  get_json_object(`data`, '$.deviceId') AS device_id,
  get_json_object(`data`, '$.name') AS name,
  get_json_object(`data`, '$.gender') AS gender,
  get_json_object(`data`, '$.country') AS country,
  get_json_object(`data`, '$.city') AS city,
  get_json_object(`data`, '$.phone') AS phone,
  CAST(age AS INT) AS age,
  -- The elements become one JSON string with U+0001 before each, so that the parser undoes their escapes.
  CASE WHEN length(tags) > 2 THEN split(substr(get_json_object(concat('{"t":"',
    regexp_replace(substr(tags, 2, length(tags) - 2), '(?:"((?:[^"\\\\]++|\\\\.)*+)"|null|([^,]+)),?', '\\\\u0001$1$2'),
    '"}'), '$.t'), 2), '\\x01') END AS tags,
  CAST(nullif(regexp_extract(get_json_object(`data`, '$.registerTime'), '^([0-9]{1,11}$|[0-9]{9,11}(?=(?:[0-9]{3}){1,3}$))', 1), '') AS BIGINT)
    AS register_time,
  CAST(nullif(regexp_extract(get_json_object(`data`, '$.loginTime'), '^([0-9]{1,11}$|[0-9]{9,11}(?=(?:[0-9]{3}){1,3}$))', 1), '') AS BIGINT)
    AS login_time,
  get_json_object(`data`, '$.extFields') AS ext_fields, occurred_at, dt
FROM (
  SELECT id, age, tags, `data`, occurred_at, dt, deleted, row_number() OVER (PARTITION BY id
    ORDER BY occurred_at DESC, deleted DESC, kafka_timestamp DESC, kafka_offset DESC, coalesce(business_time, 0) DESC, digest DESC, dt) AS place
  FROM (
    SELECT m.*, get_json_object(`data`, '$.id') AS id, get_json_object(`data`, '$.tags') AS tags,
      CASE WHEN get_json_object(`data`, '$.age') RLIKE '^\\s*[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?\\s*$'
        THEN CAST(get_json_object(`data`, '$.age') AS DOUBLE) WHEN get_json_object(`data`, '$.age') IS NOT NULL THEN 1e10 END AS age
    FROM `openrec`.history_messages m
    WHERE entity_type = 'user' AND get_json_object(regexp_replace(`data`,
      '"(id|deviceId|name|gender|country|city|phone|registerTime|loginTime)":(?=[\\[{])|"tags":(?=")',
      '"_shape":'), '$._shape') IS NULL
  ) parsed
  WHERE id RLIKE '[^\\x00-\\x20]' AND octet_length(id) <= 2048
    AND coalesce(instr(get_json_object(marked, '$.id'), '<lone surrogate>'), 0) = 0
    AND (age IS NULL OR (age BETWEEN -2147483648 AND 2147483647 AND age % 1 = 0))
    AND (tags IS NULL OR tags RLIKE '^\\[(?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[{\\]])*+\\]$')
) ranked
WHERE place = 1 AND NOT deleted;

CREATE VIEW IF NOT EXISTS `openrec`.item_resolved TBLPROPERTIES ('openrec.format' = '2') AS
SELECT id,
  get_json_object(`data`, '$.title') AS title,
  get_json_object(`data`, '$.category') AS category,
  get_json_object(`data`, '$.subcategory') AS subcategory,
  get_json_object(`data`, '$.tags') AS tags,
  get_json_object(`data`, '$.scene') AS scene,
  CAST(weight AS INT) AS weight, CAST(status AS INT) AS status,
  CAST(nullif(regexp_extract(get_json_object(`data`, '$.pubTime'), '^([0-9]{1,11}$|[0-9]{9,11}(?=(?:[0-9]{3}){1,3}$))', 1), '') AS BIGINT)
    AS pub_time,
  CAST(nullif(regexp_extract(get_json_object(`data`, '$.modifyTime'), '^([0-9]{1,11}$|[0-9]{9,11}(?=(?:[0-9]{3}){1,3}$))', 1), '') AS BIGINT)
    AS modify_time,
  CAST(nullif(regexp_extract(get_json_object(`data`, '$.expireTime'), '^([0-9]{1,11}$|[0-9]{9,11}(?=(?:[0-9]{3}){1,3}$))', 1), '') AS BIGINT)
    AS expire_time,
  get_json_object(`data`, '$.extFields') AS ext_fields, occurred_at, dt
FROM (
  SELECT id, weight, status, `data`, occurred_at, dt, deleted, row_number() OVER (PARTITION BY id
    ORDER BY occurred_at DESC, deleted DESC, kafka_timestamp DESC, kafka_offset DESC, coalesce(business_time, 0) DESC, digest DESC, dt) AS place
  FROM (
    SELECT m.*, get_json_object(`data`, '$.id') AS id,
      CASE WHEN get_json_object(`data`, '$.weight') RLIKE '^\\s*[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?\\s*$'
        THEN CAST(get_json_object(`data`, '$.weight') AS DOUBLE) WHEN get_json_object(`data`, '$.weight') IS NOT NULL THEN 1e10 END
        AS weight,
      CASE WHEN get_json_object(`data`, '$.status') RLIKE '^\\s*[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?\\s*$'
        THEN CAST(get_json_object(`data`, '$.status') AS DOUBLE) WHEN get_json_object(`data`, '$.status') IS NOT NULL THEN 1e10 END
        AS status
    FROM `openrec`.history_messages m
    WHERE entity_type = 'item' AND get_json_object(regexp_replace(`data`,
      '"(id|title|category|subcategory|tags|scene|pubTime|modifyTime|expireTime)":(?=[\\[{])',
      '"_shape":'), '$._shape') IS NULL
  ) parsed
  WHERE id RLIKE '[^\\x00-\\x20]' AND greatest(octet_length(id), coalesce(octet_length(get_json_object(`data`, '$.scene')), 0)) <= 2048
    AND instr(concat_ws('', get_json_object(marked, '$.id'), get_json_object(marked, '$.scene')), '<lone surrogate>') = 0
    AND (weight IS NULL OR (weight BETWEEN -2147483648 AND 2147483647 AND weight % 1 = 0))
    AND (status IS NULL OR (status BETWEEN -2147483648 AND 2147483647 AND status % 1 = 0))
) ranked
WHERE place = 1 AND NOT deleted;

CREATE VIEW IF NOT EXISTS `openrec`.event_resolved TBLPROPERTIES ('openrec.format' = '2') AS
SELECT event_id,
  get_json_object(`data`, '$.userId') AS user_id,
  get_json_object(`data`, '$.itemId') AS item_id,
  IF(session_id RLIKE '[^\\x00-\\x20]', session_id, NULL) AS session_id,
  get_json_object(`data`, '$.scene') AS scene,
  get_json_object(`data`, '$.type') AS `type`,
  business_time AS event_time,
  CASE WHEN value_text RLIKE '^\\s*[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?\\s*$'
    THEN IF(abs(CAST(value_text AS DOUBLE)) <= 1e18, CAST(value_text AS DOUBLE), CAST(0 AS DOUBLE))
    ELSE CAST(0 AS DOUBLE) END AS `value`,
  value_text,
  coalesce(
    CASE WHEN price RLIKE '^\\s*[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?\\s*$'
      THEN CASE WHEN CAST(price AS DOUBLE) BETWEEN 0 AND 1e18 THEN CAST(price AS DOUBLE) END END,
    CASE WHEN top_price RLIKE '^\\s*[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?\\s*$'
      THEN CASE WHEN CAST(top_price AS DOUBLE) BETWEEN 0 AND 1e18 THEN CAST(top_price AS DOUBLE) END END) AS price,
  CASE WHEN category RLIKE '[^\\x00-\\x20]' THEN category
    WHEN top_category RLIKE '[^\\x00-\\x20]' THEN top_category END AS category,
  CASE WHEN subcategory RLIKE '[^\\x00-\\x20]' THEN subcategory
    WHEN top_subcategory RLIKE '[^\\x00-\\x20]' THEN top_subcategory END AS subcategory,
  get_json_object(`data`, '$.traceId') AS trace_id,
  get_json_object(`data`, '$.deviceId') AS device_id,
  get_json_object(`data`, '$.requestId') AS request_id,
  get_json_object(`data`, '$.role') AS `role`,
  get_json_object(`data`, '$.content') AS content,
  CAST(nullif(regexp_extract(get_json_object(`data`, '$.position'), '^(-?[0-9]{1,9})$', 1), '') AS INT) AS `position`,
  CASE lower(get_json_object(`data`, '$.isLogin')) WHEN 'true' THEN true WHEN 'false' THEN false END AS is_login,
  get_json_object(`data`, '$.extFields') AS ext_fields, occurred_at, dt
FROM (
  SELECT event_id, business_time, `data`, occurred_at, dt,
    get_json_object(`data`, '$.sessionId') AS session_id, get_json_object(`data`, '$.value') AS value_text,
    get_json_object(item_context, '$.price') AS price, get_json_object(item_context, '$.category') AS category,
    get_json_object(item_context, '$.subcategory') AS subcategory, get_json_object(`data`, '$.price') AS top_price,
    get_json_object(regexp_replace(`data`, '"category":(?=[\\[{])', '"_shape":'), '$.category') AS top_category,
    get_json_object(regexp_replace(`data`, '"subcategory":(?=[\\[{])', '"_shape":'), '$.subcategory') AS top_subcategory
  FROM (
    SELECT event_id, business_time, `data`, occurred_at, dt, item_context
    FROM (
      SELECT event_id, business_time, `data`, occurred_at, dt, item_context, deleted, valid, row_number() OVER (
        PARTITION BY coalesce(concat('event:', event_id), concat('fields:', concat_ws('\037',
          get_json_object(`data`, '$.userId'), get_json_object(`data`, '$.itemId'),
          coalesce(get_json_object(`data`, '$.scene'), ''), coalesce(get_json_object(`data`, '$.type'), ''),
          CAST(business_time AS STRING), coalesce(get_json_object(`data`, '$.traceId'), ''))))
        ORDER BY valid DESC, occurred_at DESC, deleted DESC, kafka_timestamp DESC, kafka_offset DESC, coalesce(business_time, 0) DESC, digest DESC, dt) AS place
      FROM (
        -- An id is enough to delete an event. As a WHERE clause, this would have Spark parse the line for each term.
        SELECT parsed.*, coalesce(octet_length(given_id), 0) <= 2048
          AND coalesce(instr(get_json_object(marked, '$.eventId'), '<lone surrogate>'), 0) = 0
          AND coalesce((deleted AND event_id IS NOT NULL) OR (business_time IS NOT NULL
          AND get_json_object(`data`, '$.userId') RLIKE '[^\\x00-\\x20]'
          AND get_json_object(`data`, '$.itemId') RLIKE '[^\\x00-\\x20]'
          AND get_json_object(regexp_replace(`data`, '"(eventId|userId|itemId|sessionId|scene|type|value)":(?=[\\[{])',
            '"_shape":'), '$._shape') IS NULL
          AND (event_id IS NOT NULL
            OR get_json_object(regexp_replace(`data`, '"traceId":(?=[\\[{])', '"_shape":'), '$._shape') IS NULL)
          AND coalesce(octet_length(get_json_object(`data`, '$.type')), 0) <= 256
          AND (octet_length(`data`) <= 2048 OR greatest(
            octet_length(get_json_object(`data`, '$.userId')), octet_length(get_json_object(`data`, '$.itemId')),
            coalesce(octet_length(get_json_object(`data`, '$.sessionId')), 0),
            coalesce(octet_length(get_json_object(`data`, '$.scene')), 0),
            coalesce(octet_length(get_json_object(item_context, '$.category')), 0),
            coalesce(octet_length(get_json_object(item_context, '$.subcategory')), 0),
            IF(event_id IS NULL, coalesce(octet_length(get_json_object(`data`, '$.traceId')), 0), 0)) <= 2048)
          AND (marked IS NULL OR instr(concat_ws('', get_json_object(marked, '$.userId'), get_json_object(marked, '$.itemId'),
            get_json_object(marked, '$.sessionId'), get_json_object(marked, '$.scene'), get_json_object(marked, '$.type'),
            get_json_object(marked, '$.extFields._openrecItemContext.category'),
            get_json_object(marked, '$.extFields._openrecItemContext.subcategory'),
            IF(event_id IS NULL, get_json_object(marked, '$.traceId'), '')), '<lone surrogate>') = 0)),
          false) AS valid
        FROM (
          SELECT named.*, IF(given_id RLIKE '[^\\x00-\\x20]', given_id, NULL) AS event_id, regexp_replace(
            get_json_object(`data`, '$.extFields._openrecItemContext'), '"(sub)?category":(?=[\\[{])', '"_shape":') AS item_context
          FROM (
            SELECT m.*, get_json_object(regexp_replace(`data`, '"eventId":(?=[\\[{])', '"_shape":'), '$.eventId') AS given_id
            FROM `openrec`.history_messages m
            WHERE entity_type = 'event'
          ) named
        ) parsed
      ) judged
    ) ranked
    WHERE place = 1 AND valid AND NOT deleted
  ) winners
) live;
