-- The tagged orders with the name of their address. An order without one keeps its row.
CREATE DATABASE IF NOT EXISTS dw;

CREATE TABLE IF NOT EXISTS dw.fact_order_wide (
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
  flag_time_bucket STRING COMMENT 'The part of the day when the order was placed',
  other_name       STRING COMMENT 'What the user calls the address'
)
PARTITIONED BY (dt STRING)
STORED AS PARQUET
TBLPROPERTIES ('daylake.retain' = '30');

INSERT OVERWRITE TABLE dw.fact_order_wide PARTITION (dt = '${dt}')
SELECT o.order_id, o.order_status, o.pay_type, o.user_id, o.user_address_id, o.pay_time, o.pay_money, o.create_time,
       o.flag30, o.flag60, o.flag90, o.flag180, o.flag_time_bucket, a.other_name
FROM dw.tmp_order_datetag_wide o
LEFT JOIN dw.dim_user_address a ON o.user_address_id = a.address_id AND a.dt = '${dt}'
WHERE o.dt = '${dt}';
