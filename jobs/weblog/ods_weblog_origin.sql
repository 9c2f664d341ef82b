-- One row per line. A page view is valid unless it failed or asked for a static asset.
CREATE TABLE IF NOT EXISTS weblog.ods_weblog_origin (
    valid BOOLEAN, remote_addr STRING, remote_user STRING, time_local TIMESTAMP, request STRING, status INT,
    body_bytes_sent BIGINT, http_referer STRING, http_user_agent STRING
) PARTITIONED BY (datestr STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE weblog.ods_weblog_origin PARTITION (datestr = '${dt}')
SELECT
    status < 400 AND NOT lower(request) RLIKE '^[^?#]*[.](${static_extensions})([?#]|$)',
    remote_addr, remote_user, time_local, request, status, body_bytes_sent, http_referer, http_user_agent
FROM weblog.access_log
WHERE datestr = '${dt}';
