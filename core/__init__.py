"""Everything StrideRx does, without Qt."""

VERSION = "0.2.1"
