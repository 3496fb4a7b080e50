# How a calls table may spell each emotion. Case and surrounding spaces do not matter.
anger: [anger, angry, ang, furious, irate, mad]
sadness: [sadness, sad, unhappy]
happiness: [happiness, happy, hap, joy, joyful, cheerful, delighted]
neutral: [neutral, neu, calm]
negative: [negative, neg, frustrated, frustration, annoyed, upset, dissatisfied, unsatisfied, irritated, disappointed, distressed]
positive: [positive, pos, satisfied, pleased, content, grateful, friendly]
