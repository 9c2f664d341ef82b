-- The day's new users, who then join the history. Only earlier days of it are read, so a rerun gives the same.
CREATE TABLE IF NOT EXISTS app.new_user (
    uid STRING, commit_time STRING, city STRING, release_channel STRING, app_ver_name STRING
) PARTITIONED BY (dt STRING) STORED AS PARQUET;

CREATE TABLE IF NOT EXISTS app.his_user (uid STRING)
PARTITIONED BY (dt STRING COMMENT 'the first active day') STORED AS PARQUET;

INSERT OVERWRITE TABLE app.new_user PARTITION (dt = '${dt}')
SELECT a.uid, a.commit_time, a.city, a.release_channel, a.app_ver_name
FROM app.act_user a
LEFT JOIN (SELECT uid FROM app.his_user WHERE dt < '${dt}') h ON h.uid = a.uid
WHERE a.dt = '${dt}' AND h.uid IS NULL;

INSERT OVERWRITE TABLE app.his_user PARTITION (dt = '${dt}')
SELECT uid FROM app.new_user WHERE dt = '${dt}';
