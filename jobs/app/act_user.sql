-- Each active user's latest event of the day.
CREATE TABLE IF NOT EXISTS app.act_user (
    uid STRING, commit_time STRING, city STRING, release_channel STRING, app_ver_name STRING
) PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE app.act_user PARTITION (dt = '${dt}')
SELECT uid, commit_time, city, release_channel, app_ver_name
FROM (
    SELECT trim(uid) AS uid, commit_time, city, release_channel, app_ver_name,
        row_number() OVER (
            PARTITION BY trim(uid)
            -- The last three only keep the answer fixed when an id repeats.
            ORDER BY cast(commit_time AS BIGINT) DESC, commit_id DESC, city, release_channel, app_ver_name
        ) AS recency
    FROM app.ori_data
    WHERE dt = '${dt}' AND trim(uid) <> ''
) events
WHERE recency = 1;
