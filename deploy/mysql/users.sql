-- One account serves both dibs and Debezium. The password is for the local stack only.
CREATE USER IF NOT EXISTS dibs IDENTIFIED BY 'dibs';
GRANT ALL ON `dibs%`.* TO dibs;
GRANT RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO dibs;
