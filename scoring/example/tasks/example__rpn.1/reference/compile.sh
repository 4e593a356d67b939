#!/bin/sh
gcc -o executable rpn.c
