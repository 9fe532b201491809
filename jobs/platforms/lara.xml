<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  Modelled on the cluster of Lara et al. (2012): 8 nodes of 8 cores on InfiniBand.

  The paper gives no figures for its network. These are assumed, as typical of DDR InfiniBand and
  of Xeons of that time:
    between nodes   2 µs one way, 1.5 GB/s, through a switch that never limits
    within a node   0.4 µs one way, 5 GB/s

  Of each time, 0.1 µs is the sender's processor time (smpi/os or ois) and 0.1 µs the receiver's
  (smpi/or). The rest is latency, and between nodes a message crosses two links. Each byte also keeps
  the sender busy for 0.1 ns, as measured between two cores that share no cache.

  The speed is only a unit. Computation takes as long as it does on the machine that simulates.
-->
<platform version="4.1">
  <config>
    <prop id="smpi/os" value="0:1e-7:1e-10"/>
    <prop id="smpi/ois" value="0:1e-7:1e-10"/>
    <prop id="smpi/or" value="0:1e-7:0"/>
  </config>
  <cluster id="lara" prefix="node" suffix="" radical="1-8" core="8" speed="1Gf"
           bw="1.5GBps" lat="0.9us" loopback_bw="5GBps" loopback_lat="0.2us"/>
</platform>
