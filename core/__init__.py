"""Everything StrideRx does, without Qt."""

VERSION = "0.3.0"
