-- The orders, tagged with how recent they are and with their part of the day.
CREATE DATABASE IF NOT EXISTS dw;

CREATE TABLE IF NOT EXISTS dw.tmp_order_datetag_wide (
  order_id         BIGINT,
  order_status     TINYINT,
  pay_type         TINYINT,
  user_id          BIGINT,
  user_address_id  BIGINT,
  pay_time         TIMESTAMP,
  pay_money        DECIMAL(11,2),
  create_time      TIMESTAMP,
  flag30           INT COMMENT '1 within the 30 days that end on dt, else 0',
  flag60           INT,
  flag90           INT,
  flag180          INT,
  flag_time_bucket STRING COMMENT 'The part of the day when the order was placed'
)
PARTITIONED BY (dt STRING)
STORED AS PARQUET
TBLPROPERTIES ('daylake.retain' = '1');

INSERT OVERWRITE TABLE dw.tmp_order_datetag_wide PARTITION (dt = '${dt}')
SELECT order_id, order_status, pay_type, user_id, user_address_id, pay_time, pay_money, create_time,
       if(datediff('${dt}', create_time) < 30, 1, 0)  AS flag30,
       if(datediff('${dt}', create_time) < 60, 1, 0)  AS flag60,
       if(datediff('${dt}', create_time) < 90, 1, 0)  AS flag90,
       if(datediff('${dt}', create_time) < 180, 1, 0) AS flag180,
       CASE
         WHEN hour(create_time) < 6  THEN '凌晨'
         WHEN hour(create_time) < 12 THEN '上午'
         WHEN hour(create_time) < 14 THEN '中午'
         WHEN hour(create_time) < 18 THEN '下午'
         ELSE '晚上'
       END AS flag_time_bucket
FROM dw.tmp_order_wide
WHERE dt = '${dt}';
