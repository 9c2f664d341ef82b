-- New users for every subset of three dimensions. The flag has a 1 for each one that is kept.
CREATE TABLE IF NOT EXISTS app.new_user_dim (
    city STRING, release_channel STRING, app_ver_name STRING, new_user_count BIGINT
) PARTITIONED BY (dt STRING, flag STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE app.new_user_dim PARTITION (dt = '${dt}', flag)
SELECT
    if(grouping(city) = 1, 'all', city),
    if(grouping(release_channel) = 1, 'all', release_channel),
    if(grouping(app_ver_name) = 1, 'all', app_ver_name),
    count(*),
    concat(1 - grouping(city), 1 - grouping(release_channel), 1 - grouping(app_ver_name))
FROM app.new_user
WHERE dt = '${dt}'
GROUP BY city, release_channel, app_ver_name WITH CUBE;
