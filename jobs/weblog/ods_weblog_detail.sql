-- The same rows, with the time and the referrer in parts. A referrer that is not a URL gives NULLs.
CREATE TABLE IF NOT EXISTS weblog.ods_weblog_detail (
    valid BOOLEAN, remote_addr STRING, remote_user STRING, time_local TIMESTAMP, request STRING, status INT,
    body_bytes_sent BIGINT, http_referer STRING, http_user_agent STRING,
    daystr STRING, timestr STRING, month STRING, day STRING, hour STRING,
    ref_host STRING, ref_path STRING, ref_query STRING, ref_query_id STRING
) PARTITIONED BY (datestr STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE weblog.ods_weblog_detail PARTITION (datestr = '${dt}')
SELECT
    valid, remote_addr, remote_user, time_local, request, status, body_bytes_sent, http_referer, http_user_agent,
    datestr, substr(time_local, 12, 8), substr(datestr, 6, 2), substr(datestr, 9, 2), substr(time_local, 12, 2),
    ref_host, ref_path, ref_query, ref_query_id
FROM weblog.ods_weblog_origin
LATERAL VIEW OUTER parse_url_tuple(http_referer, 'HOST', 'PATH', 'QUERY', 'QUERY:id') referrer
    AS ref_host, ref_path, ref_query, ref_query_id
WHERE datestr = '${dt}';
