# @package _global_
question: How many examples do OT and HG need to generalise, beside the PAC bounds?
grids:
  - data: random
    data.rows: 2000
    data.seed: range(0,10)
    n: 4,8,16
    rule: rcd,lp,max_margin
    max_data: 4,8,16,32,64,128,256,512
    seed: range(0,5)
