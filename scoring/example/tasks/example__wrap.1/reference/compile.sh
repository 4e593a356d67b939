#!/bin/sh
gcc -o executable wrap.c
