# A Sig Rascal 110, as a tape measure sees it. The lengths are those of the three-view model in
# ThunderFly-aerospace/FlightGear-Rascal, and the mass and thrust those of its JSBSim model.
# Neither gives the control surfaces' chords, which are a trainer's usual shares.
kind: fixed_wing
mass_kg: 6.58
cruise_airspeed_mps: 20
balance_m: 0.125
wing: {span_m: 2.8, root_chord_m: 0.41, tip_chord_m: 0.3, sweep_m: 0.055, dihedral_m: 0.05}
ailerons: {inner_m: 0.6, outer_m: 1.33, chord_m: 0.06}
tail: {span_m: 0.92, root_chord_m: 0.21, tip_chord_m: 0.13, behind_m: 1.24, elevator_chord_m: 0.05}
fin: {height_m: 0.37, root_chord_m: 0.33, tip_chord_m: 0.13, behind_m: 1.18, rudder_chord_m: 0.08}
propeller: {static_thrust_n: 41, throttle_sets: power}
surface_limit_rad: 0.35
