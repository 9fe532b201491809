<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  Modelled on the cluster of Lara et al. (2012): 8 nodes of 8 cores on InfiniBand.

  The paper gives no figures for its network. These are assumed, as typical of DDR InfiniBand and
  of Xeons of that time:
    between nodes   2 µs one way (two links of 1 µs), 1.5 GB/s, through a switch that never limits
    within a node   0.4 µs one way, 5 GB/s

  The speed is only a unit. Computation takes as long as it does on the machine that simulates.
-->
<platform version="4.1">
  <cluster id="lara" prefix="node" suffix="" radical="1-8" core="8" speed="1Gf"
           bw="1.5GBps" lat="1us" loopback_bw="5GBps" loopback_lat="0.4us"/>
</platform>
