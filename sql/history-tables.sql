-- Hive tables over openrec's history, one message in each row. They match data-processor's tables.
-- 'openrec catalog --create-tables' runs this file; by hand:
--   beeline -u jdbc:hive2://HOST:10000 --hivevar history=hdfs://HOST:8020/openrec/hive -f history-tables.sql
-- Queries see a day only once it has a partition: 'openrec catalog --register-partitions' adds them.
CREATE DATABASE IF NOT EXISTS `openrec`;

CREATE EXTERNAL TABLE IF NOT EXISTS `openrec`.user_entity (`json` STRING)
PARTITIONED BY (dt STRING)
STORED AS TEXTFILE
LOCATION '${hivevar:history}/user';

CREATE EXTERNAL TABLE IF NOT EXISTS `openrec`.item_entity (`json` STRING)
PARTITIONED BY (dt STRING)
STORED AS TEXTFILE
LOCATION '${hivevar:history}/item';

CREATE EXTERNAL TABLE IF NOT EXISTS `openrec`.event_entity (`json` STRING)
PARTITIONED BY (dt STRING)
STORED AS TEXTFILE
LOCATION '${hivevar:history}/event';
