# How a calls table may spell each emotion. Case and surrounding spaces do not matter.
anger: [anger, angry, ang]
sadness: [sadness, sad]
happiness: [happiness, happy, hap, joy, joyful]
neutral: [neutral, neu]
negative: [negative, neg, frustrated, frustration, annoyed, upset, dissatisfied]
positive: [positive, pos, satisfied, pleased]
