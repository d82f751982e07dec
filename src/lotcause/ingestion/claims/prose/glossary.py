"""The words of the process trades: which mean the same, and which carry no meaning of their own."""

# A line, with any indented under it, holds the words for one thing. `_` joins a phrase.
SYNONYMS = """
temp temperature tmp hot hotter cold colder overheat overheated overheating 温度 温
speed velocity rpm spd fast faster slow slower slowly quickly overspeed
 速度 转速 速率 线速度 轧速 车速 速
thickness thick thicker thin thinner thk overgauge undergauge off_gauge over_gauge under_gauge
 out_of_gauge thin_gauge heavy_gauge light_gauge gauge_deviation gauge_variation exit_gauge
 final_gauge strip_gauge 厚度 厚 薄
width wide wider narrow narrower 宽度 宽
length 长度
height 高度
depth 深度
diameter dia 直径
size 尺寸 粒径 粒度
force load 力 载荷 负荷
pressure 压力 压强 压
tension 张力
torque 扭矩 力矩 转矩
flow flowrate flow_rate 流量 流速
current amps amperage ampere 电流
voltage volt 电压
power 功率
vibration vib vibrating chatter 振动 震动
time duration period long longer short shorter 时间 时长
dose dosage dosing amount quantity qty addition overdose underdose overdosing underdosing
 overcharge undercharge too_much
 too_little 用量 剂量 加入量 添加量 投加量 加量 投料量 量
mass weight wt 重量 质量
moisture moist wet wetter damp humidity humid water_content 水分 含水量 含水率 湿度 含水
concentration conc 浓度
density 密度
viscosity viscous visc 粘度 黏度
volatiles volatile voc 挥发分 挥发份 挥发物 挥发性物质
hardness 硬度
strength 强度
roughness 粗糙度
flatness 平直度 板形
crown 凸度
porosity porous 孔隙率 气孔
purity 纯度
impurity 杂质
colour color 颜色 色度
yield 收率 产率
dissolution dissolving 溶出度 溶出
scale 氧化铁皮 氧化皮
crack 裂纹 开裂
shrinkage shrink 收缩率 收缩
warpage warp 翘曲
screwdown screw_down screw gap roll_gap 压下量 压下 辊缝
roll 轧制 轧辊 辊
bend 弯辊 弯曲
km kilometre kilometer mileage wear worn 公里数 里程 磨损
bearing 轴承
motor 电机 马达
pump 泵
water spray 水
cool coolant 冷却
entry inlet entrance incoming 入口 进口 开轧
exit outlet delivery finish 出口 终轧
end final endpoint 终点 结束 末期
bar slab 中间坯 板坯 坯料 来料
furnace 加热炉 炉
oven 烘箱 烤箱
carbon 碳
manganese mn 锰
silicon 硅
sulphur sulfur 硫
nitrogen n2 氮气 氮 通氮 充氮
oxygen o2 氧气 氧
catalyst 催化剂
supplier vendor 供应商 供货商 厂家
crew 班组
shift 班次
feed feedstock raw_material 原料 进料
charge 投料 装料 加料
stir stirrer agitator agitation mixer mixing impeller 搅拌器 搅拌
jacket 夹套
vacuum 真空度 真空
dewater dehydration 脱水
dry dryer drier 干燥 烘干
poly polymerise polymerize polymerisation polymerization reaction 聚合 反应
strip 汽提 脱挥
condensate 冷凝液 冷凝水
ambient room 环境 室
mould mold 模具 模
melt 熔体 熔融
inject injection 注射 注塑
hold 保压 保温
cure 固化 硫化
coat 涂层 包衣 涂布
compression 压片 压缩
tablet tbl 片剂
fill 填充
product 产品 制品 成品
no_bearing
mean average avg av 平均
min minimum 最小
max maximum 最大
"""

# Too common to name a parameter alone, unless no other word qualifies them.
MEASURES = "temp speed force pressure flow time dose mass current torque tension"
# Never enough to name anything alone.
WEAK = """
product time entry exit end roll mean min max strip feed charge poly cool bar change total main
pre km
"""
# They name a measure only beside another word of the name, or when they describe the product.
ADJECTIVES = """
wide wider narrow narrower hot hotter cold colder fast faster slow slower slowly quickly long
longer short shorter period amount quantity addition too_much too_little load room 量 力 压 温 速
"""

# What a numbered part of a line is called.
PLACES = """
stand zone station stage pass section no number 机架 号机架 架 区 段 道次 号
"""
BEFORE_PLACE = "on at in of for the ( was were is setting setpoint too high low ran set both stands"
BETWEEN_PLACES = ", and or nor & / the on at to through \u2013 ~ 、 和 与 及 或 至 到"
UNITS = "% ° mm m c k kn kg rpm bar min h times degrees"
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
NUMBERS = "one two three four five six seven eight nine ten"
CHINESE_NUMBERS = "一二三四五六七八九十"

# They may stand between the words of one name: "temperature of the jacket".
JOINERS = """
of the at in on for s too was were is ran running set work interstand mill finishing finisher
rolling step phase purge purging reactor cool drive 的 处 段 阶段 精轧 轧机 机架 间 工作 工序 过程
transfer 吹扫 置换 釜 roll
"""
# Beside a name, they still mean that parameter or quality: "strip temperature".
ASPECTS = """
content level value setting setpoint set reading rate position pickup excursion deviation
variation error drift drop spike swing change problem issue defect failure reject result trend
data log record purge purging step batch lot coil strip steel product material gauge spec out off
complaint miss shortfall loss increase rise dip
"""
# After a name, they make it a piece of equipment or of paper: "thickness gauge".
THINGS = """
sensor probe meter gauge transmitter thermocouple pyrometer analyser analyzer instrument
calibration report meeting chart limit alarm leader supervisor manager handover operator engineer
计 仪 传感器 报告 会议
"""

# Grammar, and the words that describe a value. None of them is a misspelt name or qualifies one.
PLAIN = """
a about above accounts after again all also although always an and another any are as at be
because been before behind being below between big blame blames both but by came can cause causes
clearly could did do does down drives drove due during each either elevated enough erratic even
every excess excessive explains extra fell few fine for from gave give gives had has have heavy
her here high higher his how however if in inadequate incorrect insufficient into is it its just
keeps large later led less like likely little low lower lowers made main makes many may might more
most much must neither never new no nor normal not of off old on once only or other our out over
plus poor raises ran rather residual rich rose same seems should since small so some still strong
such t than that the their then there these they this those though through to too under unstable
until up us very via was we weak went were what when whenever where whether which while why will
with within without would wrong yes stand start spend charge change shaft think thing
"""
