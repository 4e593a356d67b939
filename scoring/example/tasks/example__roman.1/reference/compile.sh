#!/bin/sh
gcc -o executable roman.c
