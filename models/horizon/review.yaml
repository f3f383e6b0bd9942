# The review of the public photographs, which a model made from the contact sheets. docs/training.md explains each list.
drop: [
  sea/259, sea/29, sea/33, sea/335, sea/35, sea/363, sea/37, sea/373, sea/407, sea/413, sea/417, sea/441, sea/589,
  sea/73, sea/85, ships/buoy/113406, ships/buoy/113474, ships/buoy/113476, ships/buoy/1286514, ships/buoy/139007,
  ships/buoy/142099, ships/buoy/14553, ships/buoy/1546101, ships/buoy/2266571, ships/buoy/2341844, ships/buoy/242730,
  ships/buoy/2465560, ships/buoy/2723, ships/buoy/2834157, ships/buoy/2835795, ships/buoy/2840152, ships/buoy/2881563,
  ships/buoy/3177128, ships/buoy/3332068, ships/buoy/340716, ships/buoy/3567037, ships/buoy/3707902, ships/buoy/39227,
  ships/buoy/39228, ships/buoy/39232, ships/buoy/39257, ships/buoy/39267, ships/buoy/39268, ships/buoy/408287,
  ships/buoy/412276, ships/buoy/605387, ships/buoy/69494, ships/buoy/791339, ships/buoy/83926, ships/buoy/882679,
  ships/buoy/988537, ships/cruise/1029721, ships/cruise/106105, ships/cruise/106245, ships/cruise/1080291,
  ships/cruise/108974, ships/cruise/1111663, ships/cruise/112001, ships/cruise/114556, ships/cruise/1146058,
  ships/cruise/115420, ships/cruise/1156012, ships/cruise/1156867, ships/cruise/1156879, ships/cruise/1158815,
  ships/cruise/1216612, ships/cruise/123059, ships/cruise/1281360, ships/cruise/1292921, ships/cruise/1296612,
  ships/cruise/1330416, ships/cruise/1331736, ships/cruise/1396681, ships/cruise/141708, ships/cruise/141710,
  ships/cruise/1441457, ships/cruise/144830, ships/cruise/144831, ships/cruise/1519026, ships/cruise/1538726,
  ships/cruise/158287, ships/cruise/180055, ships/cruise/192351, ships/cruise/1966903, ships/cruise/2106888,
  ships/cruise/2165735, ships/cruise/221474, ships/cruise/2251245, ships/cruise/2293977, ships/cruise/2347517,
  ships/cruise/2413470, ships/cruise/2423056, ships/cruise/2424340, ships/cruise/2462241, ships/cruise/2492599,
  ships/cruise/2554244, ships/cruise/2567069, ships/cruise/262739, ships/cruise/2646175, ships/cruise/2756487,
  ships/cruise/2777910, ships/cruise/295081, ships/cruise/295451, ships/cruise/29697, ships/cruise/3021757,
  ships/cruise/3116976, ships/cruise/316885, ships/cruise/3196458, ships/cruise/321271, ships/cruise/321507,
  ships/cruise/339328, ships/cruise/3403807, ships/cruise/345107, ships/cruise/3480720, ships/cruise/3480724,
  ships/cruise/3481704, ships/cruise/3526539, ships/cruise/3526712, ships/cruise/3526975, ships/cruise/3544217,
  ships/cruise/3547180, ships/cruise/3554711, ships/cruise/3571077, ships/cruise/3581749, ships/cruise/3585521,
  ships/cruise/3585522, ships/cruise/3585534, ships/cruise/3616353, ships/cruise/3619202, ships/cruise/3649420,
  ships/cruise/3649676, ships/cruise/3663, ships/cruise/3669943, ships/cruise/3688195, ships/cruise/3737809,
  ships/cruise/401349, ships/cruise/416933, ships/cruise/425066, ships/cruise/433689, ships/cruise/482183,
  ships/cruise/500349, ships/cruise/500398, ships/cruise/507114, ships/cruise/51186, ships/cruise/535814,
  ships/cruise/572429, ships/cruise/574704, ships/cruise/615116, ships/cruise/650063, ships/cruise/652338,
  ships/cruise/67893, ships/cruise/690568, ships/cruise/739153, ships/cruise/740325, ships/cruise/778531,
  ships/cruise/778533, ships/cruise/780865, ships/cruise/823668, ships/cruise/86071, ships/cruise/892750,
  ships/cruise/908528, ships/cruise/917618, ships/cruise/958685, ships/cruise/980933, ships/ferry/123642,
  ships/ferry/123648, ships/ferry/1251133, ships/ferry/1349607, ships/ferry/157516, ships/ferry/157517,
  ships/ferry/157680, ships/ferry/1615351, ships/ferry/167873, ships/ferry/167876, ships/ferry/186704,
  ships/ferry/1969408, ships/ferry/20144, ships/ferry/2187865, ships/ferry/2648720, ships/ferry/2907174,
  ships/ferry/303660, ships/ferry/3197873, ships/ferry/3524117, ships/ferry/357646, ships/ferry/3598776,
  ships/ferry/36951, ships/ferry/79643, ships/ferry/99054, ships/ferry/99055, ships/ferry/99259, ships/ferry/99260,
  ships/freight/1101391, ships/freight/145400, ships/freight/2736640, ships/freight/2736641, ships/freight/2736642,
  ships/freight/3140198, ships/freight/660446, ships/gondola/1029369, ships/gondola/1035684, ships/gondola/1075057,
  ships/gondola/1165234, ships/gondola/1294967, ships/gondola/1315871, ships/gondola/1524263, ships/gondola/1546900,
  ships/gondola/1559354, ships/gondola/1612069, ships/gondola/1705056, ships/gondola/1705482, ships/gondola/1712314,
  ships/gondola/174693, ships/gondola/1755499, ships/gondola/175880, ships/gondola/175984, ships/gondola/1798350,
  ships/gondola/194835, ships/gondola/203505, ships/gondola/2048971, ships/gondola/2070965, ships/gondola/2086738,
  ships/gondola/2100155, ships/gondola/2110265, ships/gondola/2112543, ships/gondola/2112568, ships/gondola/2112575,
  ships/gondola/2208936, ships/gondola/2227140, ships/gondola/2242603, ships/gondola/2269316, ships/gondola/243510,
  ships/gondola/2440552, ships/gondola/2444521, ships/gondola/2451776, ships/gondola/2467369, ships/gondola/2539025,
  ships/gondola/2551486, ships/gondola/2554236, ships/gondola/2554244, ships/gondola/2554255, ships/gondola/2672072,
  ships/gondola/2695160, ships/gondola/2695193, ships/gondola/2700045, ships/gondola/2703550, ships/gondola/2708291,
  ships/gondola/2712852, ships/gondola/2756307, ships/gondola/2756416, ships/gondola/277780, ships/gondola/2785565,
  ships/gondola/2798010, ships/gondola/2800598, ships/gondola/2814745, ships/gondola/2817710, ships/gondola/2818369,
  ships/gondola/2830397, ships/gondola/2831600, ships/gondola/2834170, ships/gondola/2855269, ships/gondola/2855270,
  ships/gondola/2855271, ships/gondola/287976, ships/gondola/2902070, ships/gondola/29216, ships/gondola/2987350,
  ships/gondola/3061058, ships/gondola/3109122, ships/gondola/3109128, ships/gondola/3109226, ships/gondola/3172877,
  ships/gondola/3190721, ships/gondola/3207547, ships/gondola/321295, ships/gondola/3228796, ships/gondola/3247690,
  ships/gondola/3263252, ships/gondola/3367960, ships/gondola/337547, ships/gondola/3396046, ships/gondola/3423479,
  ships/gondola/3448577, ships/gondola/3451352, ships/gondola/3490223, ships/gondola/3525930, ships/gondola/3526646,
  ships/gondola/3531487, ships/gondola/3542800, ships/gondola/3559620, ships/gondola/3562574, ships/gondola/3570112,
  ships/gondola/3605827, ships/gondola/3686707, ships/gondola/3691222, ships/gondola/3700015, ships/gondola/3701751,
  ships/gondola/3733136, ships/gondola/3733156, ships/gondola/3738518, ships/gondola/3742235, ships/gondola/3779587,
  ships/gondola/3779787, ships/gondola/427209, ships/gondola/457751, ships/gondola/472349, ships/gondola/505090,
  ships/gondola/518578, ships/gondola/528783, ships/gondola/562746, ships/gondola/562758, ships/gondola/562759,
  ships/gondola/562762, ships/gondola/594615, ships/gondola/598580, ships/gondola/614838, ships/gondola/619646,
  ships/gondola/631362, ships/gondola/639479, ships/gondola/655864, ships/gondola/667566, ships/gondola/682263,
  ships/gondola/694480, ships/gondola/698452, ships/gondola/775463, ships/gondola/787234, ships/gondola/806855,
  ships/gondola/829151, ships/gondola/842716, ships/gondola/864276, ships/gondola/86636, ships/gondola/920863,
  ships/gondola/924092, ships/gondola/938663, ships/gondola/938664, ships/gondola/973181, ships/gondola/973636,
  ships/gondola/974674, ships/gondola/998162, ships/inflatable/1025344, ships/inflatable/1085738,
  ships/inflatable/1259608, ships/inflatable/1259609, ships/inflatable/1556062, ships/inflatable/189483,
  ships/inflatable/189486, ships/inflatable/189488, ships/inflatable/189489, ships/inflatable/189490,
  ships/inflatable/308891, ships/inflatable/copy, ships/kayak/1122520, ships/kayak/1208504, ships/kayak/1244720,
  ships/kayak/1350876, ships/kayak/1442939, ships/kayak/145550, ships/kayak/14759, ships/kayak/1541212,
  ships/kayak/1553246, ships/kayak/158581, ships/kayak/158582, ships/kayak/158583, ships/kayak/158750,
  ships/kayak/158768, ships/kayak/163892, ships/kayak/16891, ships/kayak/16892, ships/kayak/16944, ships/kayak/180543,
  ships/kayak/1867074, ships/kayak/1884182, ships/kayak/197949, ships/kayak/2014143, ships/kayak/2412031,
  ships/kayak/2435056, ships/kayak/2465680, ships/kayak/2565625, ships/kayak/2672090, ships/kayak/2674441,
  ships/kayak/2684812, ships/kayak/2687834, ships/kayak/2714529, ships/kayak/281819, ships/kayak/2920401,
  ships/kayak/2927322, ships/kayak/305323, ships/kayak/309047, ships/kayak/309430, ships/kayak/3168511,
  ships/kayak/3190733, ships/kayak/349674, ships/kayak/3570317, ships/kayak/3595673, ships/kayak/3601384,
  ships/kayak/3621398, ships/kayak/3643096, ships/kayak/3643113, ships/kayak/3698590, ships/kayak/3709004,
  ships/kayak/3731415, ships/kayak/3754830, ships/kayak/3766640, ships/kayak/3940, ships/kayak/3941, ships/kayak/40749,
  ships/kayak/445219, ships/kayak/454355, ships/kayak/49174, ships/kayak/49175, ships/kayak/49191, ships/kayak/569282,
  ships/kayak/584692, ships/kayak/59617, ships/kayak/640387, ships/kayak/798009, ships/kayak/798015, ships/kayak/798016,
  ships/kayak/809697, ships/kayak/833928, ships/kayak/908859, ships/kayak/91953, ships/kayak/929918, ships/kayak/936190,
  ships/kayak/936191, ships/kayak/969043, ships/kayak/984566, ships/kayak/984569, ships/paper/*, ships/sailboat/1049747,
  ships/sailboat/1293071, ships/sailboat/1297042, ships/sailboat/1297487, ships/sailboat/1298033,
  ships/sailboat/1298037, ships/sailboat/1307469, ships/sailboat/145419, ships/sailboat/146994, ships/sailboat/1470589,
  ships/sailboat/159095, ships/sailboat/159368, ships/sailboat/165310, ships/sailboat/1688093, ships/sailboat/1787261,
  ships/sailboat/1819696, ships/sailboat/1839097, ships/sailboat/1867124, ships/sailboat/1956046,
  ships/sailboat/2019184, ships/sailboat/2027331, ships/sailboat/2028001, ships/sailboat/2028042,
  ships/sailboat/2077979, ships/sailboat/2133661, ships/sailboat/213674, ships/sailboat/2333306, ships/sailboat/2493190,
  ships/sailboat/25657, ships/sailboat/2758960, ships/sailboat/2758962, ships/sailboat/2886563, ships/sailboat/304361,
  ships/sailboat/3146634, ships/sailboat/3240220, ships/sailboat/3361172, ships/sailboat/3582541,
  ships/sailboat/3602690, ships/sailboat/3637125, ships/sailboat/3646499, ships/sailboat/3648585,
  ships/sailboat/3658967, ships/sailboat/405657, ships/sailboat/48647, ships/sailboat/808324, ships/sailboat/851218,
  ships/sailboat/953975, ships/sailboat/983899, ships/sailboat/98475
]
unlisted_marks: [
  ships/buoy/3209179, ships/cruise/3616613, ships/ferry/183427, ships/gondola/*, ships/sailboat/459793
]
on_board: [
  ships/ferry/3763312, ships/gondola/173336, ships/gondola/173337, ships/gondola/3057446, ships/gondola/3061955,
  ships/gondola/955548, ships/kayak/1306723, ships/kayak/1596818, ships/kayak/1814426, ships/kayak/2087145,
  ships/kayak/209903, ships/kayak/218196, ships/kayak/2483029, ships/kayak/2618298, ships/kayak/2672066,
  ships/kayak/2672090, ships/kayak/2674523, ships/kayak/2728181, ships/kayak/343728, ships/kayak/3678281,
  ships/kayak/603314, ships/kayak/846078, ships/kayak/89252, ships/kayak/918969, ships/kayak/963160,
  ships/sailboat/1867124, ships/sailboat/3620792, ships/sailboat/3620840, ships/sailboat/3637125,
  ships/sailboat/3637129, ships/sailboat/3646499
]
no_cut_outs: [
  ships/cruise/296027, ships/ferry/1395941, ships/freight/2091454, ships/gondola/*, ships/kayak/1149886,
  ships/kayak/1536232, ships/kayak/1561989, ships/kayak/1603829, ships/kayak/1664061, ships/kayak/168006,
  ships/kayak/2380592, ships/kayak/2574923, ships/kayak/2638305, ships/kayak/282312, ships/kayak/3638441,
  ships/kayak/3638455, ships/sailboat/3620792
]
marks:
  ships/buoy/1021058:
    - {box: [0.424, 0.421, 0.585, 0.989], kind: buoy}
  ships/buoy/1042883:
    - {box: [0.491, 0.063, 0.876, 0.993], kind: buoy, colours: [yellow]}
  ships/buoy/1094912:
    - {box: [0.458, 0.307, 0.548, 0.614], kind: buoy}
  ships/buoy/1366314:
    - {box: [0.261, 0.261, 0.314, 0.379], kind: buoy, colours: [red]}
    - {box: [0.461, 0.366, 0.521, 0.501], kind: buoy, colours: [red]}
    - {box: [0.685, 0.509, 0.752, 0.657], kind: buoy, colours: [red]}
  ships/buoy/1586018:
    - {box: [0.368, 0.411, 0.468, 0.529], kind: buoy, colours: [yellow]}
  ships/buoy/1661196:
    - {box: [0.361, 0.356, 0.605, 0.609], kind: buoy}
  ships/buoy/20511:
    - {box: [0.658, 0.382, 0.739, 0.512], kind: buoy, colours: [red]}
  ships/buoy/2300144:
    - {box: [0.211, 0.192, 0.451, 0.605], kind: buoy, colours: [black, yellow, black]}
  ships/buoy/242727:
    - {box: [0.451, 0.077, 0.882, 0.940], kind: buoy, colours: [red]}
  ships/buoy/2574393:
    - {box: [0.130, 0.191, 0.642, 0.742], kind: beacon}
  ships/buoy/2673666:
    - {box: [0.434, 0.284, 0.541, 0.372], kind: buoy, colours: [red]}
  ships/buoy/2710854:
    - {box: [0.404, 0.296, 0.565, 0.582], kind: buoy, colours: [yellow]}
  ships/buoy/2714076:
    - {box: [0.424, 0.144, 0.548, 0.817], kind: buoy, colours: [green]}
  ships/buoy/2714628:
    - {box: [0.505, 0.245, 0.558, 0.556], kind: buoy, colours: [red, green]}
  ships/buoy/2715012:
    - {box: [0.481, 0.375, 0.565, 0.640], kind: buoy, colours: [green]}
  ships/buoy/2715014:
    - {box: [0.531, 0.148, 0.602, 0.539], kind: beacon, colours: [green]}
  ships/buoy/2715015:
    - {box: [0.338, 0.328, 0.505, 0.741], kind: buoy, colours: [red]}
  ships/buoy/3209179:
    - {box: [0.637, 0.799, 0.648, 0.843], sure: false}
  ships/buoy/347847:
    - {box: [0.318, 0.358, 0.662, 0.598], kind: buoy, colours: [white]}
  ships/buoy/3542177:
    - {box: [0.274, 0.362, 0.508, 0.598], kind: buoy, colours: [red]}
  ships/buoy/3568365:
    - {box: [0.237, 0.122, 0.511, 0.909], kind: buoy, colours: [green]}
  ships/buoy/3584304:
    - {box: [0.331, 0.121, 0.839, 0.638], kind: buoy, colours: [yellow]}
  ships/buoy/3624707:
    - {box: [0.458, 0.748, 0.541, 0.878], kind: buoy, colours: [white]}
  ships/buoy/3764298:
    - {box: [0.541, 0.348, 0.592, 0.525], kind: buoy}
    - {box: [0.642, 0.188, 0.678, 0.331], kind: buoy}
  ships/buoy/590688:
    - {box: [0.287, 0.234, 0.491, 0.399], kind: buoy, colours: [red]}
  ships/buoy/67912:
    - {box: [0.144, 0.326, 0.294, 0.641], kind: buoy}
  ships/buoy/72044:
    - {box: [0.331, 0.145, 0.632, 0.780], kind: buoy, colours: [red, white]}
  ships/buoy/788866:
    - {box: [0.244, 0.191, 0.441, 0.629], kind: buoy, colours: [yellow]}
  ships/buoy/802963:
    - {box: [0.859, 0.317, 0.922, 0.402], kind: buoy}
  ships/buoy/828029:
    - {box: [0.438, 0.228, 0.618, 0.539], kind: buoy, colours: [green]}
    - {box: [0.134, 0.118, 0.224, 0.223], kind: buoy, colours: [orange]}
  ships/buoy/916796:
    - {box: [0.632, 0.665, 0.739, 0.838], kind: buoy, colours: [red]}
  ships/buoy/933324:
    - {box: [0.478, 0.585, 0.545, 0.695], kind: buoy, colours: [yellow]}
  ships/cruise/1083559:
    - {box: [0.909, 0.667, 0.974, 0.83], sure: false}
  ships/cruise/1557099:
    - {box: [0.534, 0.677, 0.56, 0.736], kind: buoy, colours: [yellow]}
  ships/cruise/3455806:
    - {box: [0.21, 0.45, 0.216, 0.467], sure: false}
  ships/cruise/3484814:
    - {box: [0.809, 0.649, 0.813, 0.679], sure: false}
  ships/cruise/3484854:
    - {box: [0.113, 0.625, 0.124, 0.65], sure: false}
  ships/cruise/3579589:
    - {box: [0.992, 0.758, 0.997, 0.773], sure: false}
  ships/cruise/3650089:
    - {box: [0.0, 0.434, 0.1, 0.762], sure: false}
  ships/cruise/3703999:
    - {box: [0.973, 0.515, 0.976, 0.531], sure: false}
  ships/cruise/542378:
    - {box: [0.875, 0.798, 0.881, 0.815], sure: false}
  ships/cruise/577008:
    - {box: [0.245, 0.816, 0.252, 0.856], sure: false}
  ships/cruise/86954:
    - {box: [0.245, 0.817, 0.252, 0.858], sure: false}
  ships/cruise/967984:
    - {box: [0.437, 0.646, 0.467, 0.756], kind: beacon}
  ships/ferry/183427:
    - {box: [0.924, 0.485, 0.937, 0.53], sure: false}
  ships/ferry/2081778:
    - {box: [0.98, 0.714, 0.986, 0.745], sure: false}
  ships/ferry/2865442:
    - {box: [0.499, 0.526, 0.506, 0.55], sure: false}
  ships/ferry/3601612:
    - {box: [0.042, 0.54, 0.075, 0.777], sure: false}
    - {box: [0.129, 0.624, 0.146, 0.77], sure: false}
  ships/ferry/3616996:
    - {box: [0.656, 0.587, 0.659, 0.618], sure: false}
    - {box: [0.026, 0.559, 0.028, 0.58], sure: false}
    - {box: [0.154, 0.513, 0.159, 0.556], sure: false}
    - {box: [0.755, 0.576, 0.759, 0.647], sure: false}
    - {box: [0.802, 0.584, 0.805, 0.626], sure: false}
    - {box: [0.284, 0.55, 0.288, 0.612], sure: false}
  ships/ferry/3763312:
    - {box: [0.926, 0.521, 0.948, 0.564], sure: false}
  ships/ferry/401838:
    - {box: [0.047, 0.538, 0.052, 0.576], sure: false}
  ships/freight/200681:
    - {box: [0.205, 0.762, 0.208, 0.782], sure: false}
  ships/freight/3779205:
    - {box: [0.87, 0.232, 0.879, 0.315], sure: false}
  ships/kayak/1306723:
    - {box: [0.162, 0.701, 0.176, 0.732], sure: false}
  ships/sailboat/1775870:
    - {box: [0.79, 0.787, 0.8, 0.837], sure: false}
  ships/sailboat/3183509:
    - {box: [0.48, 0.449, 0.485, 0.479], sure: false}
  ships/sailboat/3716700:
    - {box: [0.169, 0.693, 0.173, 0.708], sure: false}
  ships/sailboat/459793:
    - {box: [0.102, 0.4, 0.108, 0.424], sure: false}
  ships/sailboat/971506:
    - {box: [0.478, 0.821, 0.523, 0.908], kind: buoy, colours: [orange]}
  ships/sailboat/989030:
    - {box: [0.24, 0.911, 0.245, 0.925], sure: false}
