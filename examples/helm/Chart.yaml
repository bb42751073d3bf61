apiVersion: v2
name: tickets
description: A ticket queue with a PostgreSQL database
version: 0.3.0
appVersion: "2.4.1"
